#include "lower/reductions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.h"
#include "lower/arithmetic.h"
#include "lower/indexing.h"
#include "lower/shapes.h"
#include "lower/varying.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

Value reduce_whole(Lowering& lowering, Reducer reducer, const Value& value) {
  const Type type = value.type();
  const BufferId buffer = lowering.scratch(type, {1});
  lowering.add(lowering.make_loop(value.shape, [&](Emitter& emit) {
    const OpId element = emit.at(value, emit.builder.point(value.shape));
    emit.builder.loop().reductions.push_back({reducer, element, buffer, whole_box({1})});
  }));
  Value total = derived_value(
      {type}, {}, {}, [=](Emitter& user, const Index&) { return user.builder.total(reducer, buffer, type, 1); });
  total.reads = {buffer};
  return total;
}

Value reduce_axes(Lowering& lowering, Reducer reducer, const Value& value, const Axes& axes) {
  const Shape kept = axes.kept(value.shape);
  const Shape walked = axes.walked(value.shape);
  const BufferId buffer = lowering.scratch(value.type(), domain_of(kept));
  lowering.add(lowering.make_loop(kept, [&](Emitter& emit) {
    Builder& builder = emit.builder;
    Index index = builder.point(kept);
    const OpId along = builder.inner_axis(count_of(walked), 0);
    const Index inner = builder.unflatten(along, walked);
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      if (axes.contains(axis)) index[axis] = inner[axis];
    }
    std::vector<OpId> args = {emit.at(value, index)};
    for (OpId id = 0; id < builder.ops().size(); ++id) {
      if (builder[id].can_fail() && builder[id].is_inner()) args.push_back(id);
    }
    const OpId result = builder.reduce(reducer, along, std::move(args));
    builder.store({buffer, builder.point(domain_of(kept)), result}, whole_box(domain_of(kept)));
  }));
  return buffer_value(buffer, lowering.buffers());
}

Value reduce_varying(Lowering& lowering, Reducer reducer, Value value, const Axes& axes) {
  std::vector<Counted> kept;
  for (std::size_t axis = 0; axis < value.shape.size(); ++axis) {
    if (axes.contains(axis)) {
      value = filled_along(value, axis, identity_of(reducer, value.type()));
    } else {
      kept.push_back(length_along(value, axis));
    }
  }
  return with_lengths(reduce(lowering, reducer, padded(value), axes), std::move(kept));
}

// NumPy adds and multiplies integers in 64 bits.
Value widened(const Value& value) {
  const Type type = value.type();
  return cast(is_float(type) ? compute_type(type) : is_unsigned(type) ? Type::U64 : Type::I64, value);
}

// The value as [before, walked, after], where the walked axes are neighbours.
Value as_lines(const Value& value, const Axes& axes) {
  Shape shape = {1, 1, 1};
  std::size_t part = 0;
  for (std::size_t axis = 0; axis < value.shape.size(); ++axis) {
    part = axes.contains(axis) ? 1 : part == 0 ? 0 : 2;
    shape[part] *= value.shape[axis];
  }
  return reshape(value, shape);
}

// Whether looking for the extreme once it is known would be a second pass over memory.
bool outgrows_one_pass(const Value& lines, const Machine& machine) {
  const bool are_rows = lines.shape[2] == 1;
  const std::int64_t longest = are_rows ? tuning::longest_kept_row(machine) : tuning::kLongestSearchedColumn;
  return lines.shape[1] > longest && count_of(lines.shape) >= tuning::kFewestSearchedInPieces;
}

// Finds the extreme of each piece of a line, then the first piece that holds the best, and searches only that one.
Value arg_extreme_by_pieces(Lowering& lowering, Reducer reducer, const Value& lines) {
  const std::int64_t length = lines.shape[1];
  const auto piece = power_of_two_above(std::llround(std::sqrt(length)));
  const Shape shape = {lines.shape[0], ceil_div(length, piece), piece, lines.shape[2]};
  // The last piece is filled up with repeats of the last element, which are never the first to match.
  const Value pieces = reindex(lines, shape, [=](Builder& builder, const Index& at) {
    return Index{at[0], builder.clamp(builder.flatten({at[1], at[2]}, {shape[1], piece}), {0, length}), at[3]};
  });
  const Axes middle = 1;
  const Value best = arg_extreme(lowering, reducer, extreme(lowering, reducer, pieces, 2), middle);
  const Value searched =
      derived_value(pieces.kind, {shape[0], piece, shape[3]}, {pieces, best}, [=](Emitter& emit, const Index& at) {
        const OpId which = emit.builder.clamp(emit.at(best, {at[0], at[2]}), {0, shape[1]});
        return emit.at(pieces, {at[0], which, at[1], at[2]});
      });
  return best * weak_integer(piece) + arg_extreme(lowering, reducer, searched, middle);
}

}  // namespace

bool Axes::contains(std::size_t axis) const {
  return !named_ || std::find(named_->begin(), named_->end(), axis) != named_->end();
}

Shape Axes::kept(Shape shape) const {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = contains(axis) ? 1 : shape[axis];
  return shape;
}

Shape Axes::walked(Shape shape) const {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = contains(axis) ? shape[axis] : 1;
  return shape;
}

Shape Axes::without(const Shape& shape) const {
  Shape rest;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!contains(axis)) rest.push_back(shape[axis]);
  }
  return rest;
}

Value reduce(Lowering& lowering, Reducer reducer, const Value& value, const Axes& axes) {
  if (!value.lengths.empty()) return reduce_varying(lowering, reducer, value, axes);
  const Shape kept = axes.without(value.shape);
  if (count_of(value.shape) == 0) {
    const Scalar identity = identity_of(reducer, value.type());
    return derived_value({value.type()}, kept, {},
                         [identity](Emitter& emit, const Index&) { return emit.builder.constant(identity); });
  }
  if (count_of(kept) == count_of(value.shape)) return reshape(value, kept);
  return reshape(
      count_of(kept) == 1 ? reduce_whole(lowering, reducer, value) : reduce_axes(lowering, reducer, value, axes), kept);
}

Value sum(Lowering& lowering, const Value& value, const Axes& axes) {
  return reduce(lowering, Reducer::Sum, widened(value), axes);
}

Value product(Lowering& lowering, const Value& value, const Axes& axes) {
  return reduce(lowering, Reducer::Product, widened(value), axes);
}

Value mean(Lowering& lowering, const Value& value, const Axes& axes) {
  const Value total = sum(lowering, is_float(value.type()) ? value : cast(Type::F64, value), axes);
  Value count = weak_integer(1);
  for (std::size_t axis = 0; axis < value.shape.size(); ++axis) {
    if (axes.contains(axis)) count = apply(Operation::Multiply, count, count_along(value, axis));
  }
  return apply(Operation::Divide, total, count);
}

Value extreme(Lowering& lowering, Reducer reducer, const Value& value, const Axes& axes) {
  if (count_of(axes.walked(value.shape)) == 0)
    fail({}, "an empty array has no {}", reducer == Reducer::Min ? "minimum" : "maximum");
  for (std::size_t axis = 0; axis < value.lengths.size(); ++axis) {
    const Counted length = value.lengths[axis];
    if (length && axes.contains(axis) && length.range().low < 1) need_numbers(length.loop, "an array may be empty");
  }
  return reduce(lowering, reducer, cast(compute_type(value.type()), value), axes);
}

Value arg_extreme(Lowering& lowering, Reducer reducer, const Value& value, const Axes& axes) {
  // Positions count through the largest pass's shape, which is each pass's own only if there is one axis.
  if (value.shape.size() > 1) require_fixed(value);
  // Ranks would have to gather the array to search a piece of it.
  const Machine& machine = lowering.scope.machine;
  if (value.lengths.empty() && machine.ranks.count == 1) {
    if (const Value lines = as_lines(value, axes); outgrows_one_pass(lines, machine))
      return reshape(arg_extreme_by_pieces(lowering, reducer, lines), axes.without(value.shape));
  }
  const Value best = reshape(extreme(lowering, reducer, value, axes), axes.kept(value.shape));
  const Value matches =
      apply(Operation::BitOr, apply(Operation::Equal, value, best), apply(Operation::NotEqual, value, value));
  const Shape walked = axes.walked(value.shape);
  // A GPU compares 32-bit positions twice as fast.
  const Type type = count_of(walked) < std::numeric_limits<std::int32_t>::max() ? Type::I32 : Type::I64;
  const Value found =
      where(matches, with_lengths(cast(type, positions(walked)), value.lengths), weak_integer(count_of(walked)));
  return cast(Type::I64, reduce(lowering, Reducer::Min, found, axes));
}

}  // namespace mudarun
