#include <algorithm>

#include "base/error.h"
#include "lower/arithmetic.h"
#include "lower/complex.h"
#include "lower/functions/common.h"
#include "lower/lists.h"
#include "lower/reductions.h"
#include "lower/shapes.h"

namespace mudarun {
namespace {

// All but the first element along an axis, and all but the last.
std::pair<Value, Value> neighbours(const Value& array, std::size_t axis) {
  const std::int64_t length = std::max<std::int64_t>(array.shape[axis] - 1, 0);
  return {slice_along(array, axis, 1, length), slice_along(array, axis, 0, length)};
}

Value difference(const Value& array, std::size_t axis) {
  const auto [later, earlier] = neighbours(array, axis);
  return apply(array.type() == Type::Bool ? Operation::NotEqual : Operation::Subtract, later, earlier);
}

// A row, turned to lie along one axis of `rank`.
Value laid_along(const Value& row, std::size_t rank, std::size_t axis) {
  return move_axis(with_rank(row, rank), rank - 1, axis);
}

Value differences(const Call& call) {
  Value array = of_rank_at_least(call, "a", 1);
  const std::size_t axis = call.axis("axis", array.shape.size());
  const std::int64_t order = call.count("n");
  if (order == 0) return array;
  Shape edge = array.shape;
  edge[axis] = 1;
  const auto end = [&](const char* name) {
    const Value given = as_type({}, call.value(name));
    return given.shape.empty() ? broadcast_to(given, edge) : given;
  };
  if (call.given("prepend")) array = concatenate({end("prepend"), array}, axis);
  if (call.given("append")) array = concatenate({array, end("append")}, axis);
  for (std::int64_t pass = 0; pass < order && array.shape[axis] > 0; ++pass) array = difference(array, axis);
  return array;
}

// `spacing` is the distance between points, or a row of their coordinates.
Value derivative(const Value& array, std::size_t axis, const Value& spacing, bool second_order) {
  const std::int64_t extent = array.shape[axis];
  if (extent < (second_order ? 3 : 2)) fail({}, "axis {} is too short for a gradient: its extent is {}", axis, extent);
  const bool is_even = spacing.shape.empty();
  if (!is_even && spacing.shape != Shape{extent})
    fail({}, "the coordinates along axis {} must number {}", axis, extent);
  const Value gaps = is_even ? spacing : laid_along(difference(cast(Type::F64, spacing), 0), array.shape.size(), axis);
  const auto gap = [&](std::int64_t start, std::int64_t count) {
    return is_even ? gaps : slice_along(gaps, axis, start, count);
  };
  const auto part = [&](std::int64_t start, std::int64_t count) { return slice_along(array, axis, start, count); };
  const auto slope = [&](std::int64_t start, std::int64_t count) {
    return (part(start + 1, count) - part(start, count)) / gap(start, count);
  };
  // The slope of the parabola through three points, at `offset` from the middle of its first gap.
  const auto bent = [&](std::int64_t start, std::int64_t count, const Value& offset) {
    const Value span = gap(start, count) + gap(start + 1, count);
    return slope(start, count) + (slope(start + 1, count) - slope(start, count)) * (2 * offset / span);
  };
  const std::int64_t inner = extent - 2;
  const Value middle = is_even ? (part(2, inner) - part(0, inner)) / (2 * gaps) : bent(0, inner, gap(0, inner) / 2);
  const Value first = second_order ? bent(0, 1, -gap(0, 1) / 2) : slope(0, 1);
  const Value last = second_order ? bent(inner - 1, 1, gap(inner - 1, 1) / 2 + gap(inner, 1)) : slope(inner, 1);
  return cast(compute_type(array.type()), concatenate({first, middle, last}, axis));
}

Value gradient(const Call& call) {
  Value array = of_rank_at_least(call, "f", 1);
  if (!is_float(part_type(array.type()))) array = cast(Type::F64, array);
  const std::vector<std::size_t> axes = call.axis_list("axis", array.shape.size());
  std::vector<Value> spacings = call.values("varargs");
  if (spacings.empty()) spacings = {weak_real(1)};
  if (spacings.size() != axes.size() && (spacings.size() != 1 || !spacings[0].shape.empty()))
    fail(call.place("varargs"), "gradient takes one spacing, or one for each of its {} axes", axes.size());
  const std::int64_t order = call.integer("edge_order");
  if (order != 1 && order != 2) fail(call.place("edge_order"), "'edge_order' is 1 or 2");
  std::vector<Value> derivatives;
  derivatives.reserve(axes.size());
  for (const std::size_t axis : axes)
    derivatives.push_back(derivative(array, axis, spacings[derivatives.size() % spacings.size()], order == 2));
  return derivatives.size() == 1 ? derivatives.front() : tuple_value(derivatives);
}

Value integral(const Call& call) {
  const Value heights = of_rank_at_least(call, "y", 1);
  const std::size_t rank = heights.shape.size();
  const std::size_t axis = call.axis("axis", rank);
  Value widths = call.value("dx");
  if (call.given("x")) {
    const Value x = of_rank_at_least(call, "x", 1);
    widths = difference(x.shape.size() == 1 ? laid_along(x, rank, axis) : of_rank(call, "x", rank), axis);
  }
  const auto [later, earlier] = neighbours(heights, axis);
  return by_parts(widths * (later + earlier) / 2.0, [&](const Value& part) { return sum(call.lowering, part, axis); });
}

Value polynomial(const Call& call) {
  const Value x = call.value("x");
  Value total = filled(x.shape, x.type(), weak_integer(0));
  for (const Value& coefficient : items_of(call.value("p"))) total = total * x + coefficient;
  return total;
}

void add_differences(Family& family) {
  family.add("diff(a, n=1, axis=-1, prepend=None, append=None)", differences);
  family.add("gradient(f, *varargs, axis=None, edge_order=1)", gradient);
  family.add("trapezoid(y, x=None, dx=1.0, axis=-1)", integral);
  family.add("polyval(p, x)", polynomial);
}

const RegisterFunctions kDifferences("calculus", add_differences);

}  // namespace
}  // namespace mudarun
