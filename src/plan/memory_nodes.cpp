#include "ir/collapse.h"
#include "plan/passes.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

constexpr std::int64_t kWidestPitch = 0x7FFFFFFF;
// On the device a kernel moves rows shorter than this faster than the copy engine does.
constexpr std::int64_t kShortestRowBytes = 8;

// The step along each axis, innermost first, if the address is made of axes alone.
std::optional<Shape> steps_of(const Loop& loop, const Linear& address) {
  Shape steps(loop.domain.size());
  for (const auto& [term, factor] : address.terms) {
    if (loop.ops[term].kind != Op::Kind::Axis || factor <= 0) return std::nullopt;
    steps[steps.size() - 1 - static_cast<std::size_t>(loop.ops[term].number)] = factor;
  }
  return steps;
}

// `extents` are innermost first, and with `spaced` start with a row of one element that the loop does not have.
std::optional<PitchedRows> rows_of(const Loop& loop, const Linear& address, const Shape& extents, bool spaced,
                                   Access access, std::int64_t bytes) {
  std::optional<Shape> steps = steps_of(loop, address);
  if (!steps) return std::nullopt;
  if (spaced) steps->insert(steps->begin(), 1);
  if ((*steps)[0] != 1) return std::nullopt;
  const std::int64_t pitch = extents.size() > 1 ? (*steps)[1] : extents[0];
  if (pitch < extents[0] || (extents.size() > 1 && pitch * bytes > kWidestPitch)) return std::nullopt;
  PitchedRows rows{std::move(access), address.constant * bytes, pitch * bytes, extents.size() > 1 ? extents[1] : 1};
  if (extents.size() < 3) return rows;
  rows.rows_per_slice = (*steps)[2] / pitch;
  return (*steps)[2] % pitch == 0 && rows.rows_per_slice >= extents[1] ? std::optional(rows) : std::nullopt;
}

std::optional<Task> as_memset(const Op& value, PitchedRows to, const Dim3& size) {
  if (size[2] > 1) return std::nullopt;
  const std::int64_t bytes = size_bytes(value.type);
  Memset fill{std::move(to), size[0] / bytes, size[1], value.constant()};
  if (value.kind == Op::Kind::Argument) {
    fill.argument = value.number;
    fill.value = {value.type};
  }
  if (bytes < 8) return fill;
  if (fill.argument || fill.value.bits >> 32U != (fill.value.bits & 0xFFFFFFFFU)) return std::nullopt;
  fill.value = {Type::U32, fill.value.bits >> 32U};
  fill.width *= 2;
  return fill;
}

}  // namespace

std::optional<Task> as_memory_node(const Compute& compute, const Buffers& buffers, const PlanOptions& options) {
  const Loop& written = *compute.loop;
  if (compute.on_host || compute.geometry || written.stores.size() != 1 || !written.reductions.empty() ||
      written.can_fail())
    return std::nullopt;
  const Store& store = written.stores[0];
  const Op& value = written.ops[store.value];
  const bool copies = value.kind == Op::Kind::Load;
  if (store.accumulates || store.mask ||
      (!copies && value.kind != Op::Kind::Constant && value.kind != Op::Kind::Argument))
    return std::nullopt;
  const bool crosses = copies && buffers[store.buffer].place != buffers[value.buffer].place;
  if (!crosses && buffers[store.buffer].place == Place::Host) return std::nullopt;
  if (copies && value.buffer == store.buffer && overlap(value.window, store.box)) return std::nullopt;

  const Loop loop = collapse(written, buffers);
  const Linear target = linear_form(loop.ops, loop.stores[0].index[0]);
  const Op& load = loop.ops[loop.stores[0].value];
  if (copies && (load.args.size() != 1 || !load.window[0].contains(loop.ops[load.args[0]].range))) return std::nullopt;
  const std::int64_t bytes = size_bytes(value.type);
  if (copies && !crosses && options.mode == Mode::Optimized && bytes >= 4 &&
      loop.points() * bytes >= tuning::kLeastKernelCopyBytes)
    return std::nullopt;
  for (const bool spaced : {false, true}) {
    Shape extents(loop.domain.rbegin(), loop.domain.rend());
    if (spaced) extents.insert(extents.begin(), 1);
    if (extents.empty() || extents.size() > 3) continue;
    const bool flat = extents.size() == 1;
    // CUDA can update a flat copy, but no other copy, and no memset's size.
    if (options.updatable && !(flat && copies)) continue;
    if (!flat && !crosses && (options.mode == Mode::Optimized || extents[0] * bytes < kShortestRowBytes)) continue;
    const Dim3 size{extents[0] * bytes, flat ? 1 : extents[1], extents.size() > 2 ? extents[2] : 1};
    std::optional<PitchedRows> to = rows_of(loop, target, extents, spaced, {store.buffer, true, store.box}, bytes);
    if (!to) continue;
    if (!copies) return as_memset(value, std::move(*to), size);
    if (auto from = rows_of(loop, linear_form(loop.ops, load.args[0]), extents, spaced,
                            {value.buffer, false, value.window}, bytes)) {
      return Memcpy{std::move(*to), std::move(*from), size};
    }
  }
  return std::nullopt;
}

}  // namespace mudarun
