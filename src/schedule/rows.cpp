#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "ir/collapse.h"
#include "ir/cost.h"
#include "ir/rows.h"
#include "schedule/loop_schedule.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

using namespace tuning;

// The loads of the loop's outermost Reduce ops that differ from row to row: those that the memory must stream.
struct Streams {
  Streams(const Loop& loop, const Buffers& buffers) {
    const std::size_t rows = row_axes(loop);
    std::map<BufferId, std::int64_t> arrays;
    for (const Op& reduce : loop.ops) {
      if (reduce.kind != Op::Kind::Reduce || reduce.is_inner()) continue;
      const std::int64_t length = reduce.window[0].size();
      longest = std::max(longest, length);
      common_length = std::gcd(common_length, length);
      const ReduceBody body = body_of(loop.ops, reduce);
      revisits = revisits || std::ranges::any_of(cone_of(loop.ops, body.inputs),
                                                 [&](OpId id) { return loop.ops[id].kind == Op::Kind::Reduce; });
      for (const OpId id : body.ops) {
        const Op& op = loop.ops[id];
        if (op.kind != Op::Kind::Load || (rows > 0 && (op.axes >> (rows - 1) & 1U) == 0)) continue;
        const Linear address = address_of(loop.ops, op.args, buffers[op.buffer]);
        const std::int64_t bytes = arrays[op.buffer] = size_bytes(op.type);
        const bool along = std::abs(step_along(loop, address, static_cast<std::size_t>(reduce.number))) == 1;
        const bool across = rows > 0 && std::abs(step_along(loop, address, rows - 1)) == 1;
        along_bytes += along ? bytes : 0;
        across_bytes += across && !along ? bytes : 0;
        sliding_bytes += across && along ? bytes : 0;
        widest_bytes = std::max(widest_bytes, bytes);
      }
    }
    for (const Store& store : loop.stores) {
      if (store.run == 1) continue;
      // What a run has accumulated stays in registers too.
      arrays[store.buffer] = size_bytes(buffers[store.buffer].type);
      widest_bytes = std::max(widest_bytes, arrays[store.buffer]);
    }
    for (const auto& array : arrays) kept_bytes += array.second;
    if (widest_bytes == 0) widest_bytes = 4;
    kept_bytes = std::max<std::int64_t>(kept_bytes, 4);
  }

  std::int64_t longest = 1;
  std::int64_t common_length = 0;  // divides every length
  bool revisits = false;           // one Reduce needs the result of another
  // For each position, the bytes that run along the inner axis, and those that run from row to row.
  std::int64_t along_bytes = 0;
  std::int64_t across_bytes = 0;
  std::int64_t sliding_bytes = 0;  // those of `along_bytes` that run both ways, as a filter's window does
  std::int64_t widest_bytes = 0;
  std::int64_t kept_bytes = 0;
};

// The most elements of that size that make a pack and divide `extent`.
std::int64_t pack_dividing(std::int64_t extent, std::int64_t bytes) {
  return std::gcd(extent, kPackBytes / std::max<std::int64_t>(bytes, 2));
}

// Whether the loop has enough points for a thread to take several columns.
bool fills_machine(const Loop& loop, const Machine& machine) {
  return loop.points() >= kWarp * kPackBytes * machine.multiprocessors;
}

// Neighbouring threads take neighbouring columns, and a group's threads take turns down them.
RowsSchedule across_columns(const Loop& loop, const Streams& streams, const Machine& machine) {
  RowsSchedule rows{loop.domain.size()};
  const bool fills = fills_machine(loop, machine);
  rows.row_pack = fills ? pack_dividing(loop.domain.back(), streams.widest_bytes) : 1;
  rows.stride = std::min(kWarp, power_of_two_above(loop.domain.back() / rows.row_pack));
  const std::int64_t wanted = ceil_div(2 * kFewThreads * machine.multiprocessors, loop.points() / rows.row_pack);
  // Columns that are walked again stay in registers, if a block has the threads for that.
  const std::int64_t keeping = streams.revisits ? ceil_div(streams.longest, kWalkUnroll) : 1;
  rows.group = std::min({power_of_two_above(std::max({wanted, keeping, kWarp / rows.stride})),
                         power_of_two_above(ceil_div(streams.longest, kWalkUnroll / 2)),
                         (fills ? kThreads : kMostThreads) / rows.stride});
  rows.kept = rows.unroll = kWalkUnroll;
  return rows;
}

RowsSchedule along_rows(const Loop& loop, const Streams& streams, const Machine& machine) {
  RowsSchedule rows{.row_axes = row_axes(loop), .turns = loop.run()};
  const std::int64_t groups = ceil_div(count_of(row_shape(loop)), rows.turns);
  const std::int64_t points = loop.points() / count_of(row_shape(loop));
  const std::int64_t longest = std::max(streams.longest, points);
  const bool keeps = streams.revisits || points > 1;
  const bool streaming = streams.along_bytes > 0 || points > 1;
  if (streaming)
    rows.pack =
        pack_dividing(std::gcd(streams.common_length, points > 1 ? loop.domain.back() : 0), streams.widest_bytes);
  const std::int64_t units = longest / rows.pack;
  const std::int64_t unit_bytes = rows.pack * streams.kept_bytes;
  const std::int64_t steps = keeps ? std::max<std::int64_t>(kKeptBytesPerThread / unit_bytes, 1) : kWalkUnroll;
  // Enough threads to fetch whole sectors, and more while there are too few rows to fill the machine.
  const std::int64_t for_memory =
      streaming
          ? std::max(ceil_div(units, steps), std::min<std::int64_t>(units, 8 / std::min<std::int64_t>(rows.pack, 4)))
          : 1;
  const std::int64_t block_bytes =
      4 * groups <= machine.multiprocessors ? kMostKeptBytesOfLoneBlock : kMostKeptBytesPerBlock;
  const bool outgrows_block = longest > kLongestKeptRow || (keeps && units * unit_bytes > block_bytes);
  const std::int64_t most_blocks = outgrows_block ? machine.largest_cluster : 1;
  // A long row's blocks run for so long that they must be many to load the multiprocessors evenly.
  const std::int64_t threads = (most_blocks > 1 && !keeps ? kLongRowThreads : kFewThreads) * machine.multiprocessors;
  const std::int64_t for_machine = std::min(ceil_div(threads, groups), units);
  rows.group = std::min(power_of_two_above(std::max(for_memory, for_machine)), kMostThreads * most_blocks);
  rows.kept = keeps ? std::max<std::int64_t>(kMostKeptBytesPerThread / unit_bytes, 1) : kWalkUnroll;
  // Smaller blocks overlap each other's barriers.
  const std::int64_t least = std::max(kThreads, for_machine);
  while (rows.group > least && (!keeps || ceil_div(units, rows.group / 2) <= rows.kept)) rows.group /= 2;
  rows.unroll = std::min(rows.kept, kWalkUnroll);
  rows.blocks = std::clamp<std::int64_t>(rows.group / kThreads, 1, most_blocks);
  return rows;
}

}  // namespace

bool walks_columns(const Loop& loop, const Buffers& buffers) {
  const Streams streams(loop, buffers);
  return streams.across_bytes > streams.along_bytes;
}

LoopSchedule schedule_rows(Loop loop, const Buffers& buffers, const Machine& machine) {
  const Streams streams(loop, buffers);
  // A thread that takes neighbouring windows loads what they share once.
  const std::int64_t shared = fills_machine(loop, machine) ? streams.sliding_bytes : 0;
  const bool across =
      streams.across_bytes + shared > streams.along_bytes - shared && row_axes(loop) == loop.domain.size();
  RowsSchedule rows = across ? across_columns(loop, streams, machine) : along_rows(loop, streams, machine);
  const std::int64_t step_size = static_cast<std::int64_t>(code_size(loop)) * rows.pack * rows.row_pack;
  const std::int64_t most_steps = std::max<std::int64_t>(kMostRowCode / step_size, 1);
  rows.kept = std::min(rows.kept, most_steps);
  rows.unroll = std::min(rows.unroll, std::max<std::int64_t>(most_steps / 2, 1));
  const std::int64_t groups = ceil_div(count_of(row_shape(loop)) / rows.row_pack, rows.turns);
  if (rows.blocks > 1)
    return {std::move(loop), {{groups * rows.blocks, 1, 1}, {rows.group / rows.blocks, 1, 1}, rows.blocks}, rows};
  // A group of several warps meets in shared memory, once for each reduction.
  const std::int64_t meetings = rows.row_pack * std::ranges::count(loop.ops, Op::Kind::Reduce, &Op::kind);
  const auto shared_bytes = [&] {
    return meetings * std::max(rows.group * rows.stride, kThreads) / kWarp * rows.stride * 8;
  };
  while (rows.group * rows.stride > kWarp && shared_bytes() > kMostPrivateBytes) rows.group /= 2;
  const std::int64_t span = rows.group * rows.stride;
  const std::int64_t threads =
      std::max(span, std::min(kThreads, power_of_two_above(std::max(groups * rows.group, kWarp))));
  return {std::move(loop), {{ceil_div(groups, threads / rows.group), 1, 1}, {threads, 1, 1}}, rows};
}

}  // namespace mudarun
