#include <algorithm>
#include <bit>
#include <utility>

#include "ir/collapse.h"
#include "schedule/loop_schedule.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

using namespace tuning;

// How many neighbouring points one thread takes, so as to move kPackBytes at a time.
std::int64_t pack_width(const Loop& loop, const Buffers& buffers, std::span<const std::size_t> private_stores) {
  std::int64_t widest = 0;
  const std::size_t inner = loop.domain.size() - 1;
  for (const Op& op : loop.ops) {
    if (op.kind == Op::Kind::Load && step_along(loop, address_of(loop.ops, op.args, buffers[op.buffer]), inner) == 1)
      widest = std::max(widest, size_bytes(op.type));
  }
  std::vector<const Store*> stores;
  for (std::size_t at = 0; at < loop.stores.size(); ++at) {
    if (!loop.happens_once(loop.stores[at]) && std::ranges::count(private_stores, at) == 0)
      stores.push_back(&loop.stores[at]);
  }
  std::int64_t words = 0;
  for (const Store* store : stores) words += ceil_div(size_bytes(buffers[store->buffer].type), 4);
  if (words > kMostPackedWords) return 1;
  for (const Store* store : stores) {
    // Several stores may fill the gaps between each other, as those of real and imaginary parts do.
    const std::int64_t step = step_along(loop, linear_form(loop.ops, store->index[0]), inner);
    const bool dense = step == 1 || step == std::ranges::count(stores, store->buffer, &Store::buffer);
    if (store->accumulates || store->mask || buffers[store->buffer].borrowed || !dense ||
        !std::has_single_bit(static_cast<std::uint64_t>(step)))
      return 1;
    widest = std::max(widest, step * size_bytes(buffers[store->buffer].type));
  }
  const std::int64_t width = widest == 0 ? 1 : std::max<std::int64_t>(kPackBytes / widest, 1);
  for (const Store* store : stores) {
    const Linear position = linear_form(loop.ops, store->index[0]);
    const std::int64_t step = step_along(loop, position, inner);
    const auto unaligned =
        std::ranges::count_if(position.terms, [&](const auto& term) { return term.second % (width * step) != 0; });
    if (unaligned > 1 || position.constant % (width * step) >= step) return 1;
  }
  return inner == 0 || loop.domain.back() % width == 0 ? width : 1;
}

// The stores that pay for a copy of their whole buffer in the shared memory of each of that many blocks.
std::vector<std::size_t> private_stores_of(const Loop& loop, const Buffers& buffers, std::int64_t blocks) {
  std::vector<std::size_t> chosen;
  std::int64_t bytes = 0;
  for (std::size_t at = 0; at < loop.stores.size(); ++at) {
    const Buffer& buffer = buffers[loop.stores[at].buffer];
    if (!loop.stores[at].accumulates || size_bytes(buffer.type) < 4 || bytes + buffer.bytes() > kMostPrivateBytes ||
        loop.points() < kAdditionsPerPrivateEntry * blocks * std::max(count_of(buffer.shape), kThreads))
      continue;
    chosen.push_back(at);
    bytes += buffer.bytes();
  }
  return chosen;
}

}  // namespace

LoopSchedule schedule_flat(Loop loop, const std::optional<Geometry>& forced, const Buffers& buffers,
                           const Machine& machine) {
  FlatSchedule flat;
  const std::int64_t partials = loop.partials();
  const std::int64_t private_blocks = kReducingBlocks * machine.multiprocessors;
  if (!forced && partials == 0) flat.private_stores = private_stores_of(loop, buffers, private_blocks);
  const bool gathers = !flat.private_stores.empty();
  const std::int64_t few = partials > 0 ? partials * kReducingThreads : kFewThreads * machine.multiprocessors;
  if (!forced && loop.points() > few && loop.ops.size() <= kLongestPackedFormula) {
    flat.pack = pack_width(loop, buffers, flat.private_stores);
    const std::int64_t loads =
        std::ranges::count_if(loop.ops, [](const Op& op) { return op.kind == Op::Kind::Load && op.axes != 0; });
    const bool is_short =
        loop.ops.size() <= kLongestUnrolledFormula && !loop.can_fail() && loop.points() >= 4 * few * flat.pack;
    if (is_short && (flat.pack == 1 || partials > 0)) {
      flat.unroll = std::clamp<std::int64_t>(
          kLoadsInFlight / std::max<std::int64_t>(loads * std::min<std::int64_t>(flat.pack, 2), 1), 1,
          kMostUnrolledUnits);
    }
  }
  const std::int64_t units = loop.points() / flat.pack;
  const std::int64_t threads = loop.stores.size() > kMostStoresOfLightThread ? kHeavyThreads : kThreads;
  std::int64_t totalled = 0;
  for (const Op& op : loop.ops) totalled = std::max(totalled, op.kind == Op::Kind::Total ? op.number : 0);
  // Threads without a point of their own still help to add up many partial results.
  const std::int64_t useful = totalled > kMostTotalledByWarp ? threads : round_up(units, kWarp);
  Geometry geometry;
  geometry.block[0] = partials > 0 ? kReducingThreads : gathers ? kPrivateThreads : std::min(threads, useful);
  geometry = forced.value_or(geometry);
  const std::int64_t needed = ceil_div(units, volume(geometry.block) * flat.unroll);
  const std::int64_t most = gathers                   ? private_blocks
                            : totalled > 1 && !forced ? kTotallingBlocks * machine.multiprocessors
                                                      : kMostBlocks;
  if (!forced || volume(geometry.grid) == 0) geometry.grid = {std::min(needed, most), 1, 1};
  if (partials > 0 && volume(geometry.grid) != partials) geometry.grid = {partials, 1, 1};
  // A thread with no work repeats the last unit and drops the result, unless that could fail the run.
  flat.strides = forced || volume(geometry.grid) < needed || (loop.can_fail() && loop.points() > 1);
  flat.long_runs = ceil_div(needed, volume(geometry.grid)) > kLongestF32Run;
  return {std::move(loop), geometry, std::move(flat)};
}

}  // namespace mudarun
