#include <algorithm>
#include <map>
#include <set>

#include "ir/collapse.h"
#include "ir/cost.h"
#include "ir/rewriter.h"
#include "optimize/passes.h"
#include "schedule/tuning.h"

namespace mudarun::optimizer {
namespace {

using namespace tuning;

// Whether the op is a load of neighbouring elements along the axis, which differ along another axis too.
bool runs_along(const Loop& loop, const Op& op, std::size_t axis, const Buffers& buffers) {
  return op.kind == Op::Kind::Load && op.axes != 1U << axis &&
         std::abs(step_along(loop, address_of(loop.ops, op.args, buffers[op.buffer]), axis)) == 1;
}

// Whether one thread may take a whole axis of that length, given the loads among `ops` that walk it.
bool is_short(const Loop& loop, std::size_t axis, std::int64_t length, const std::vector<OpId>& ops,
              const Buffers& buffers) {
  if (length <= kLongestDenseShortAxis || length > kLongestShortAxis) return length <= kLongestShortAxis;
  return std::ranges::none_of(ops, [&](OpId id) {
    const Op& op = loop.ops[id];
    // A window that slides from point to point keeps a warp's loads together.
    const bool slides = loop.points() > kSmallPoints && runs_along(loop, op, loop.domain.size() - 1, buffers);
    return runs_along(loop, op, axis, buffers) && !slides;
  });
}

bool may_be_negative_zero(const Op& op) {
  const bool applies = op.kind == Op::Kind::Apply;
  const bool is_square = applies && op.operation == Operation::Multiply && op.args.front() == op.args.back();
  return is_float(op.type) && !is_square && !(applies && op.operation == Operation::Abs);
}

Loop with_short_reductions_written_out(const Loop& loop, const Buffers& buffers) {
  return rewrite(loop, [&](const Op& op, Rewriter& copy) -> std::optional<OpId> {
    if (op.kind != Op::Kind::Reduce) return std::nullopt;
    const std::int64_t length = op.window[0].size();
    const std::vector<OpId> body = body_of(loop.ops, op).ops;
    if (!is_short(loop, static_cast<std::size_t>(op.number), length, body, buffers) ||
        body.size() * static_cast<std::size_t>(length) > kMostUnrolledOps / 2)
      return std::nullopt;
    Builder& builder = copy.target();
    OpId total = copy.body_at(op, builder.index(0)).front();
    // A sum starts from 0, which matters only where all its terms are -0.
    if (op.reducer == Reducer::Sum && may_be_negative_zero(builder[total]))
      total = builder.apply(Operation::Add, builder.constant({op.type}), total);
    for (std::int64_t at = 1; at < length; ++at)
      total = builder.apply(operation_of(op.reducer), total, copy.body_at(op, builder.index(at)).front());
    return total;
  });
}

Loop without_axis(const Loop& loop, std::size_t axis) {
  Shape domain = loop.domain;
  domain.erase(domain.begin() + static_cast<std::ptrdiff_t>(axis));
  Builder builder(domain);
  for (std::int64_t at = 0; at < loop.domain[axis]; ++at) {
    std::vector<OpId> point = builder.point(domain);
    point.insert(point.begin() + static_cast<std::ptrdiff_t>(axis), builder.index(at));
    Rewriter(loop, builder, point).copy_all();
  }
  return std::move(builder).finish();
}

// Moves into the thread each short axis of the domain for which `gains(loop, axis)` holds.
template <class Gains>
void unroll(Item& item, const Buffers& buffers, const Gains& gains) {
  for (std::size_t axis = item.loop()->domain.size(); axis-- > 0;) {
    const Loop& loop = *item.loop();
    const std::int64_t length = loop.domain[axis];
    if (length > (axis + 1 == loop.domain.size() ? kLongestDenseShortAxis : kLongestShortAxis) ||
        loop.domain.size() == 1 || !loop.reductions.empty() ||
        loop.stores.size() * static_cast<std::size_t>(length) > kMostUnrolledOutputs || !gains(loop, axis))
      continue;
    Loop unrolled = without_axis(loop, axis);
    if (code_size(unrolled) <= kMostUnrolledOps && !has_race(unrolled)) item.replace(std::move(unrolled), buffers);
  }
}

// For each axis of a buffer, whether it is only used at fixed indices.
using Slicing = std::vector<bool>;

// Whether the axis picks one of several formulas, as that of a `stack` does, so that each point computes them all.
bool picks_formulas(const Loop& loop, std::size_t axis) {
  const bool stays_dense = std::ssize(loop.stores) * loop.domain[axis] <= kLongestDenseShortAxis;
  return stays_dense && !loop.has_rows() && std::ranges::any_of(loop.ops, [&](const Op& op) {
           return op.kind == Op::Kind::Select && loop.ops[op.args[0]].axes == 1U << axis;
         });
}

class Unroller {
 public:
  explicit Unroller(const Buffers& buffers) : buffers_(buffers) {}

  // Takes the items in order: a loop follows the short reductions and the slices that it reads.
  void follow_writers(Item& item) {
    const bool had_reductions = item.loop()->has_reduce_ops();
    if (had_reductions) item.replace(with_short_reductions_written_out(*item.loop(), buffers_), buffers_);
    const bool reduces = had_reductions && !item.loop()->has_reduce_ops();
    unroll(item, buffers_, [&](const Loop& loop, std::size_t axis) {
      return shares_work(loop, axis) || picks_formulas(loop, axis) || std::ranges::any_of(loop.ops, [&](const Op& op) {
               return op.kind == Op::Kind::Load && crosses_slices(loop, op.buffer, op.args, axis);
             });
    });
    const Loop& loop = *item.loop();
    const bool follows = std::ranges::any_of(
        loop.ops, [&](const Op& op) { return reads_result(op) && count_of(op.window) == loop.points(); });
    for (const Store& store : loop.stores) {
      if (reduces || follows) results_.insert(store.buffer);
      sliced_.erase(store.buffer);
    }
    for (const Store& store : loop.stores) {
      if (std::ranges::count(loop.stores, store.buffer, &Store::buffer) > 1)
        note_slices(loop, store.buffer, store.index);
    }
  }

  // Takes the items in reverse: a loop writes scratch in the slices that its readers take.
  void follow_readers(Item& item) {
    unroll(item, buffers_, [&](const Loop& loop, std::size_t axis) {
      // The points of a loop that reduces may be few already: the pieces of a long reduction, say.
      return !loop.has_reduce_ops() && std::ranges::any_of(loop.stores, [&](const Store& store) {
        return crosses_slices(loop, store.buffer, store.index, axis);
      });
    });
    const Loop& loop = *item.loop();
    for (const Store& store : loop.stores) sliced_.erase(store.buffer);
    for (const Op& op : loop.ops) {
      if (op.kind == Op::Kind::Load) note_slices(loop, op.buffer, op.args);
    }
  }

 private:
  bool reads_result(const Op& op) const { return op.kind == Op::Kind::Load && results_.contains(op.buffer); }

  // Whether the points along the axis repeat enough of each other's work, or keep a short reduction from fusing.
  bool shares_work(const Loop& loop, std::size_t axis) const {
    std::int64_t shared = 0;
    // Beside a long reduction, what is done once a point costs nothing.
    const bool reduces = loop.has_reduce_ops();
    for (const Op& op : loop.ops) {
      if (op.axes == 0 || (op.axes >> axis & 1U) != 0 || (reduces && !op.is_inner())) continue;
      if (reads_result(op) && count_of(op.window) >= loop.points() / loop.domain[axis]) return true;
      shared += cost_of(op);
    }
    return shared >= kLeastSharedCost && extent_of_work(loop) / loop.domain[axis] > kSmallPoints;
  }

  void note_slices(const Loop& loop, BufferId buffer, const std::vector<OpId>& index) {
    if (!buffers_[buffer].anonymous) return;
    Slicing& slicing = sliced_.try_emplace(buffer, index.size(), true).first->second;
    for (std::size_t at = 0; at < index.size(); ++at)
      slicing[at] = slicing[at] && loop.ops[index[at]].range.size() == 1;
  }

  // Whether the index goes from one slice of the buffer to the next along the domain's axis.
  bool crosses_slices(const Loop& loop, BufferId buffer, const std::vector<OpId>& index, std::size_t axis) const {
    const auto slicing = sliced_.find(buffer);
    for (std::size_t at = 0; slicing != sliced_.end() && at < index.size(); ++at) {
      if (slicing->second[at] && loop.ops[index[at]].axes == 1U << axis) return true;
    }
    return false;
  }

  const Buffers& buffers_;
  // The buffers that hold results of short reductions, or values computed from those point by point.
  std::set<BufferId> results_;
  std::map<BufferId, Slicing> sliced_;  // of scratch
};

bool is_formula(const Item& item) { return item.loop() != nullptr && !item.is_swap(); }

// Whether the axis picks the fields of records in a large array, so that each step along it would pass over them all.
// A longer axis is tiled instead.
bool picks_fields(const Loop& loop, std::size_t axis, const Buffers& buffers) {
  const std::size_t last = loop.domain.size() - 1;
  if (loop.domain[axis] >= kShortestTiledAxis || loop.points() / loop.domain[axis] < kFewestTiledPoints ||
      loop.has_rows() || std::ranges::any_of(loop.stores, &Store::accumulates))
    return false;
  return std::ranges::any_of(loop.ops, [&](const Op& op) {
    return runs_along(loop, op, axis, buffers) && !runs_along(loop, op, last, buffers) &&
           count_of(op.window) >= loop.points();
  });
}

}  // namespace

void unroll_records(Region& region) {
  for (Item& item : region.items) {
    if (!is_formula(item)) continue;
    unroll(item, region.buffers,
           [&](const Loop& loop, std::size_t axis) { return picks_fields(loop, axis, region.buffers); });
  }
}

bool unroll_all_short_axes(Region& region) {
  bool any = false;
  for (Item& item : region.items) {
    if (!is_formula(item)) continue;
    const std::size_t axes = item.loop()->domain.size();
    if (item.loop()->has_reduce_ops())
      item.replace(with_short_reductions_written_out(*item.loop(), region.buffers), region.buffers);
    unroll(item, region.buffers, [](const Loop& loop, std::size_t) { return !loop.has_rows(); });
    any = any || item.loop()->domain.size() < axes;
  }
  return any;
}

void unroll_short_axes(Region& region) {
  Unroller forward(region.buffers);
  for (Item& item : region.items) {
    if (is_formula(item)) forward.follow_writers(item);
  }
  Unroller backward(region.buffers);
  for (auto item = region.items.rbegin(); item != region.items.rend(); ++item) {
    if (is_formula(*item)) backward.follow_readers(*item);
  }
}

}  // namespace mudarun::optimizer
