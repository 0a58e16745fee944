#include "schedule/host_schedule.h"

#include <algorithm>
#include <cstdlib>

#include "ir/collapse.h"
#include "ir/cost.h"
#include "ir/rewriter.h"
#include "ir/rows.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

using namespace tuning;
using Kind = Op::Kind;

std::int64_t step_of(const Loop& loop, const Op& op, std::size_t axis, const Buffers& buffers) {
  return op.kind == Kind::Load ? std::abs(step_along(loop, address_of(loop.ops, op.args, buffers[op.buffer]), axis))
                               : 0;
}

HostSchedule::Walk walk_of(const Loop& loop, const Op& reduce, const Buffers& buffers) {
  HostSchedule::Walk walk{body_of(loop.ops, reduce)};
  const auto steps_within = [&](std::size_t axis, std::int64_t most) {
    return std::ranges::any_of(walk.body.ops, [&](OpId id) {
      const Op& op = loop.ops[id];
      const std::int64_t step = step_of(loop, op, axis, buffers);
      return step >= 1 && step <= most && (reduce.is_inner() || (op.axes & ~kInnerAxes) != 0);
    });
  };
  for (std::size_t axis = loop.domain.size(); axis-- > 0 && !reduce.is_inner() && reduce.axes >> axis == 0;)
    walk.shared_by *= loop.domain[axis];
  const std::int64_t length = reduce.window[0].size();
  const bool has_columns =
      !loop.domain.empty() && loop.domain.back() >= kShortestHostLine && steps_within(loop.domain.size() - 1, 1);
  // Columns that are too few to fill the lanes lie close enough together to be walked one at a time.
  const bool has_rows =
      length >= kShortestHostLine && steps_within(static_cast<std::size_t>(reduce.number), kShortestHostLine);
  walk.along = walk.shared_by > 1 || (!has_columns && has_rows) ||
               (!reduce.is_inner() && loop.points() < std::min(length, kShortestHostLine));
  return walk;
}

bool reads_across_lines(const Loop& loop, const Buffers& buffers) {
  const std::size_t axes = loop.domain.size();
  return axes > 1 && loop.domain.back() >= 2 * kHostTileWidth && std::ranges::any_of(loop.ops, [&](const Op& op) {
           return step_of(loop, op, axes - 2, buffers) == 1 && step_of(loop, op, axes - 1, buffers) >= kHostTileWidth;
         });
}

// Whether the loop reads a buffer that it stores to, with its lanes' stores a multiple of kLookalikeBytes apart.
bool updates_lookalike_addresses(const Loop& loop, const Buffers& buffers) {
  return !loop.domain.empty() && std::ranges::any_of(loop.stores, [&](const Store& store) {
    const std::int64_t step = step_along(loop, linear_form(loop.ops, store.index[0]), loop.domain.size() - 1);
    return step != 0 && step * size_bytes(buffers[store.buffer].type) % kLookalikeBytes == 0 &&
           std::ranges::any_of(loop.ops, [&](const Op& op) { return op.reads() && op.buffer == store.buffer; });
  });
}

// Whether the loop does nothing else with the store's buffer, which can then be filled in parts.
bool only_accumulates(const Loop& loop, const Store& store, const Buffers& buffers) {
  return !is_half(buffers[store.buffer].type) &&
         std::ranges::none_of(loop.ops, [&](const Op& op) { return op.reads() && op.buffer == store.buffer; }) &&
         std::ranges::all_of(loop.stores, [&](const Store& other) {
           return other.buffer != store.buffer || (other.accumulates && other.reducer == store.reducer);
         });
}

// Whether each element that the store writes is written by one thread alone.
bool has_own_elements(const Loop& loop, const Store& store) {
  const auto meets = [&](const Store& other) { return other.index != store.index && may_meet(loop, other, store); };
  if (store.accumulates && std::ranges::any_of(loop.stores, meets)) return false;
  return store.run > 1 || is_one_to_one(loop, store) || loop.happens_once(store) || is_row_store(loop, store);
}

// Where a load may leave its window, any value will do. A row that is kept within it needs no test in each lane.
OpId load_from_nearest_row(const Op& load, std::size_t lane_axis, Rewriter& copy) {
  Builder& builder = copy.target();
  std::vector<OpId> index = copy(load.args);
  for (std::size_t at = 0; at < index.size(); ++at) {
    if ((builder[index[at]].axes >> lane_axis & 1U) == 0) index[at] = builder.clamp(index[at], load.window[at]);
  }
  return builder.remake(load, std::move(index));
}

// A cheap reduction down many columns takes several rows at each step, so that more of memory is in flight.
Loop with_rows_together(const Loop& loop, const Buffers& buffers) {
  const auto hinders = [&](const Op& op) {
    if (op.kind != Kind::Reduce) return op.is_inner() && cost_of(op) > 1;
    const HostSchedule::Walk walk = walk_of(loop, op, buffers);
    return op.is_inner() || walk.along || walk.body.ops.size() > kLongestHostColumnFormula ||
           op.window[0].size() < 2 * kHostRowsTogether || loop.domain.back() < kFewestHostColumnsTogether;
  };
  if (!loop.has_reduce_ops() || loop.can_fail() || extent_of_work(loop) < kHostWorkOfTask ||
      std::ranges::any_of(loop.ops, hinders))
    return loop;
  return rewrite(loop, [&](const Op& op, Rewriter& copy) -> std::optional<OpId> {
    if (op.kind == Kind::Load && op.is_inner()) return load_from_nearest_row(op, loop.domain.size() - 1, copy);
    if (op.kind != Kind::Reduce) return std::nullopt;
    Builder& builder = copy.target();
    const auto with_row = [&](OpId total, OpId row) {
      return builder.apply(operation_of(op.reducer), total, copy.body_at(op, row).front());
    };
    const std::int64_t length = op.window[0].size();
    const OpId step = builder.inner_axis(length / kHostRowsTogether, copy.axes_around(op));
    OpId term = copy.body_at(op, builder.affine(step, kHostRowsTogether, 0)).front();
    for (std::int64_t row = 1; row < kHostRowsTogether; ++row)
      term = with_row(term, builder.affine(step, kHostRowsTogether, row));
    OpId total = builder.reduce(op.reducer, step, {term});
    for (std::int64_t row = round_down(length, kHostRowsTogether); row < length; ++row)
      total = with_row(total, builder.index(row));
    return total;
  });
}

// The length of the lines that a Reduce op's one axis runs along, if it stands for several axes of an array.
std::optional<std::int64_t> line_length(const Loop& loop, const Op& reduce) {
  for (const OpId id : body_of(loop.ops, reduce).ops) {
    const Op& op = loop.ops[id];
    if (op.kind == Kind::Remainder && loop.ops[op.args[0]].kind == Kind::Axis && op.axes == 1U << reduce.number &&
        op.number >= kShortestHostLine && reduce.window[0].size() % op.number == 0)
      return op.number;
  }
  return std::nullopt;
}

// A reduction over several axes first reduces each line, along which addresses are linear, and then those results.
Loop with_lines_reduced_first(const Loop& loop) {
  const auto reduces_within = [](const Op& op) { return op.kind == Kind::Reduce && op.is_inner(); };
  if (!loop.has_reduce_ops() || loop.can_fail() || std::ranges::any_of(loop.ops, reduces_within)) return loop;
  return rewrite(loop, [&](const Op& op, Rewriter& copy) -> std::optional<OpId> {
    const std::optional<std::int64_t> length = op.kind == Kind::Reduce ? line_length(loop, op) : std::nullopt;
    if (!length) return std::nullopt;
    Builder& builder = copy.target();
    const Shape lines = {op.window[0].size() / *length, *length};
    const OpId line = builder.inner_axis(lines[0], 0);
    const OpId along = builder.inner_axis(lines[1], builder[line].axes);
    const OpId of_line = builder.reduce(op.reducer, along, copy.body_at(op, builder.flatten({line, along}, lines)));
    return builder.reduce(op.reducer, line, {of_line});
  });
}

Loop with_runs_in_order(Loop loop) {
  const std::int64_t run = loop.run();
  if (run == 1) return loop;
  Builder builder(std::move(loop));
  const OpId starts_run = builder.inside(builder.remainder(builder.axis(0), run), {0, 1});
  for (Store& store : builder.loop().stores) {
    if (store.run > 1) store = in_row_order(builder, store, starts_run);
  }
  return std::move(builder).finish();
}

// `long_points` says that a single point is work enough for a block.
std::int64_t segment_points_of(const HostSchedule& schedule, bool long_points) {
  const Loop& loop = schedule.loop;
  if (!loop.reductions.empty()) return ceil_div(loop.points(), loop.partials());
  if (schedule.private_parts > 0) return ceil_div(loop.points(), schedule.private_parts);
  if (schedule.tile_lines > 0) return schedule.tile_lines * loop.domain.back();
  if (loop.run() > 1) return loop.run() * loop.domain.back();
  return round_up(long_points ? 1 : HostSchedule::kLanes, schedule.row_points);
}

// Narrows `box` to where the index lies in `window`, if that takes one axis and leaves most of it.
void keep_within(const std::vector<Op>& ops, OpId index, Range window, Box& box) {
  const Linear form = linear_form(ops, index);
  if (form.terms.size() != 1 || ops[form.terms[0].first].kind != Kind::Axis) return;
  const std::int64_t factor = form.terms[0].second;
  const std::int64_t near = (factor > 0 ? window.low : window.high - 1) - form.constant;
  const std::int64_t far = (factor > 0 ? window.high - 1 : window.low) - form.constant;
  Range& range = box[ops[form.terms[0].first].number];
  const Range kept = range.meet({-floor_div(-near, factor), floor_div(far, factor) + 1});
  if (2 * kept.size() > range.size()) range = kept;
}

}  // namespace

HostSchedule schedule_on_host(const Loop& written, const Buffers& buffers) {
  HostSchedule schedule{
      with_runs_in_order(with_rows_together(with_lines_reduced_first(collapse(written, buffers)), buffers))};
  const Loop& loop = schedule.loop;
  schedule.by_lines = loop.domain.size() < 2 || loop.domain.back() >= kShortestHostLine;
  bool long_points = false;
  for (OpId id = 0; id < loop.ops.size(); ++id) {
    const Op& op = loop.ops[id];
    schedule.point_cost +=
        op.axes == 0 ? 0 : cost_of(op) * std::max<std::int64_t>(evaluations(loop, id) / loop.points(), 1);
    if (op.kind != Kind::Reduce) continue;
    const HostSchedule::Walk& walk = schedule.walks[id] = walk_of(loop, op, buffers);
    if (op.axes != 0) schedule.row_points = std::max(schedule.row_points, walk.shared_by);
    long_points = long_points || (walk.along && op.window[0].size() >= HostSchedule::kLanes);
  }
  schedule.point_cost += std::ssize(loop.stores) + (schedule.by_lines ? 1 : kCostOfHostIndices);
  bool all_accumulate = loop.reductions.empty() && !loop.has_rows();
  std::int64_t accumulated = 0;
  for (const Store& store : written.stores) {
    all_accumulate = all_accumulate && (!store.accumulates || only_accumulates(written, store, buffers));
    if (store.accumulates) accumulated += count_of(buffers[store.buffer].shape);
    if (has_own_elements(written, store)) continue;
    schedule.scatters = true;
    all_accumulate = all_accumulate && store.accumulates;
  }
  if (schedule.scatters && all_accumulate &&
      loop.points() >= kHostScatterParts * std::max(kPointsPerPrivateElement * accumulated, kFewestHostPartPoints))
    schedule.private_parts = kHostScatterParts;
  if (!schedule.scatters && loop.reductions.empty() && !loop.has_rows() && reads_across_lines(loop, buffers))
    schedule.tile_lines = kHostTileLines;
  schedule.compiles = loop.has_reduce_ops() || !updates_lookalike_addresses(loop, buffers);
  schedule.segment_points = segment_points_of(schedule, long_points);
  return schedule;
}

Box interior_of(const Loop& loop) {
  for (Box box = whole_box(loop.domain), before; !loop.has_reduce_ops();) {
    // An edge may hide behind another, as in a pad of a pad.
    Builder builder(loop.domain);
    std::vector<OpId> axes;
    for (std::size_t axis = 0; axis < box.size(); ++axis) axes.push_back(builder.axis(axis, box[axis]));
    Rewriter(loop, builder, axes).copy_all();
    before = box;
    const std::vector<Op>& ops = builder.ops();
    for (const Op& op : ops) {
      if (op.kind == Kind::Remainder) {
        const Range span = ops[op.args[0]].range;
        const std::int64_t start = round_down(span.low + span.size() / 2, op.number);
        keep_within(ops, op.args[0], {start, start + op.number}, box);
      }
      const bool has_edges = op.kind == Kind::Load || op.kind == Kind::Clamp || op.kind == Kind::Inside;
      for (std::size_t at = 0; has_edges && at < op.args.size(); ++at)
        keep_within(ops, op.args[at], op.window[at], box);
    }
    if (box == before) return box;
  }
  return whole_box(loop.domain);
}

}  // namespace mudarun
