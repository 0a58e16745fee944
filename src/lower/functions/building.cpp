#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "lower/arithmetic.h"
#include "lower/functions/common.h"
#include "lower/lists.h"
#include "lower/shapes.h"
#include "lower/varying.h"

namespace mudarun {
namespace {

Value integer_range(std::int64_t start, std::int64_t stop, std::int64_t step) {
  const Wide length = std::max<Wide>((Wide{stop} - start + step + (step > 0 ? -1 : 1)) / step, 0);
  const Value steps = positions({static_cast<std::int64_t>(std::min<Wide>(length, INT64_MAX))});
  return start == 0 && step == 1 ? steps : steps * step + start;
}

Value real_range(double start, double stop, double step, bool as_integers) {
  const double length = std::ceil((stop - start) / step);
  if (std::isnan(length) || length > static_cast<double>(limits::kElements))
    fail({}, "this range has no end, or too many elements");
  // NumPy steps by the distance between its first two elements, once they have their type.
  const double first = as_integers ? std::trunc(start) : start;
  const double second = as_integers ? std::trunc(start + step) : start + step;
  return positions({static_cast<std::int64_t>(std::max(length, 0.0))}) * (second - first) + first;
}

Value range(const Call& call) {
  const bool from_zero = !call.given("stop");
  const Number start = from_zero ? Number{} : call.number("start");
  const Number stop = call.number(from_zero ? "start" : "stop");
  const Number step = call.number("step");
  if (!step.truth()) fail(call.place("step"), "a step cannot be 0");
  // Without NumPy's prefix, a whole float such as n / 2 counts as an integer, as it does in an extent.
  const auto is_integral = [&](const Number& each) {
    return each.whole() && (!each.is_real() || call.spelling == "arange");
  };
  const Value all = is_integral(start) && is_integral(stop) && is_integral(step)
                        ? integer_range(start.whole().value(), stop.whole().value(), step.whole().value())
                        : real_range(start.as_double(), stop.as_double(), step.as_double(),
                                     is_integer(call.type("dtype").value_or(Type::F64)));
  return as_type(call.type("dtype"), all);
}

// Gives the points along a new first axis, and the step between them.
std::pair<Value, Value> spaced(const Call& call, const Value& start, const Value& stop) {
  const Type type = start.parts || stop.parts ? Type::C128 : Type::F64;
  const Value first = cast(type, start);
  const Value last = cast(type, stop);
  const std::int64_t count = call.count("num");
  const bool closed = call.flag("endpoint");
  const std::int64_t gaps = std::max<std::int64_t>(count - (closed ? 1 : 0), 1);
  const Value step = (last - first) / gaps;
  const Value at = positions_along(step.shape.size() + 1, 0, count);
  const Value points = at * step + first;
  return {closed ? where(equal(at, weak_integer(gaps)), last, points) : points, step};
}

Value placed(const Call& call, const Value& points) {
  return as_type(call.type("dtype"), move_axis(points, 0, call.axis("axis", points.shape.size())));
}

Value evenly_spaced(const Call& call) {
  const Value start = call.value("start");
  const auto [points, step] = spaced(call, start, call.value("stop"));
  const bool rounds_down = is_integer(call.type("dtype").value_or(Type::F64));
  const Value result = placed(call, rounds_down ? apply(Operation::Floor, points) : points);
  return call.flag("retstep") ? tuple_value({result, step}) : result;
}

Value spaced_in_exponent(const Call& call) {
  const Value start = call.value("start");
  const Value base = call.value("base");
  const Value first = broadcast_to(as_type({}, start), broadcast_shape({start, base}));
  return placed(call, apply(Operation::Power, base, spaced(call, first, call.value("stop")).first));
}

Value spaced_in_ratio(const Call& call) {
  const Value start = cast(Type::F64, call.value("start"));
  const Value stop = cast(Type::F64, call.value("stop"));
  const Value zeros = filled(broadcast_shape({start, stop}), Type::F64, weak_integer(0));
  const Value fraction = spaced(call, zeros, weak_integer(1)).first;
  // By exponents of ten, as in NumPy, so that its powers come out whole.
  const Value sign = apply(Operation::Sign, start);
  const Value exponents =
      spaced(call, apply(Operation::Log10, start / sign), apply(Operation::Log10, stop / sign)).first;
  const Value between = sign * apply(Operation::Power, weak_real(10), exponents);
  return placed(call, where(is_zero(fraction), start, where(equal(fraction, weak_integer(1)), stop, between)));
}

// Lays each array along an axis of its own. Cartesian grids swap the first two.
std::vector<Value> open_grids(std::vector<Value> grids, bool cartesian) {
  for (std::size_t at = 0; at < grids.size(); ++at) {
    Shape shape(grids.size(), 1);
    shape[cartesian && grids.size() > 1 && at < 2 ? 1 - at : at] = count_of(grids[at].shape);
    grids[at] = reshape(grids[at], shape);
  }
  return grids;
}

Value crossed_indices(const Call& call) {
  const std::vector<Value> rows = call.values("args");
  if (!std::ranges::all_of(rows, [](const Value& row) { return row.shape.size() == 1 && is_integer(row.type()); }))
    fail(call.place("args"), "ix_ takes arrays of integers with one axis each");
  return tuple_value(open_grids(rows, false));
}

Value coordinate_grids(const Call& call) {
  const std::vector<Value> rows = call.values("xi");
  std::vector<Value> grids = open_grids(rows, call.word("indexing", {"xy", "ij"}) == "xy");
  if (call.flag("sparse")) return tuple_value(grids);
  const Shape whole = broadcast_shape(grids);
  for (Value& grid : grids) grid = broadcast_to(grid, whole);
  return tuple_value(grids);
}

Value index_grids(const Call& call) {
  const Shape shape = call.extents("dimensions");
  const Type type = call.type("dtype").value_or(Type::I64);
  std::vector<Value> grids;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Value grid = cast(type, positions_along(shape.size(), axis, shape[axis]));
    grids.push_back(call.flag("sparse") ? grid : broadcast_to(grid, shape));
  }
  return call.flag("sparse") ? tuple_value(grids) : as_array(call.lowering, tuple_value(grids), type);
}

Shape shape_of_target(const Call& call) {
  const std::optional<Value>& target = call.lowering.target_outline;
  if (!target)
    fail({}, "there is no buffer here whose shape {0} could take; give it one, as in {0}(seed, n)", call.spelling);
  require_fixed(*target);
  return target->shape;
}

Value random(Operation operation, const Call& call) {
  const Value seed = call.value("seed");
  // Only its value can show that a float is whole.
  if (seed.kind == ValueType{Type::F64, true} && !seed.known)
    call.lowering.number(seed, call.formula("seed"), "a seed");
  if (!seed.shape.empty() || (is_float(seed.type()) && !(seed.known && seed.known->number.whole())))
    fail(call.place("seed"), "a seed is one integer");
  const Shape shape = call.given("extents") ? call.extents("extents") : shape_of_target(call);
  return apply(operation, cast(Type::I64, seed), positions(shape));
}

Value filled_like(const Call& call, const Value& value) {
  const Value model = call.outline("a");
  return filled(call.given("shape") ? call.extents("shape") : model.shape, call.type("dtype").value_or(model.type()),
                value);
}

Value new_array(const Call& call) {
  const std::optional<Type> type = call.type("dtype");
  const auto rank = static_cast<std::size_t>(call.count("ndmin"));
  // As in Python, array([0] + [1] * n) joins and repeats the lists.
  const Expr& written = call.formula("object");
  const std::optional<Value> joined =
      written.kind == Expr::Kind::Operator ? joined_lists(call.lowering, written) : std::nullopt;
  return with_rank(as_type(type, as_array(call.lowering, joined ? *joined : call.any("object"), type)), rank);
}

void add_constant(Family& family, const std::string& name, int number) {
  family.add(name + "(shape, dtype=None)", [number](const Call& call) {
    return filled(call.extents("shape"), call.type("dtype").value_or(Type::F64), weak_integer(number));
  });
  family.add(name + "_like(a, dtype=None, *, shape=None)", kOutline,
             [number](const Call& call) { return filled_like(call, weak_integer(number)); });
}

void add_building(Family& family) {
  add_constant(family, "zeros", 0);
  add_constant(family, "ones", 1);
  add_constant(family, "empty", 0);
  family.add("full(shape, fill_value, dtype=None)", [](const Call& call) {
    return broadcast_to(as_type(call.type("dtype"), call.value("fill_value")), call.extents("shape"));
  });
  family.add("full_like(a, fill_value, dtype=None, *, shape=None)",
             [](const Call& call) { return filled_like(call, call.value("fill_value")); });
  const std::string of_array = "(object, dtype=None, *, copy=None, ndmin=0)";
  family.add("array" + of_array, new_array);
  family.add("asarray|ascontiguousarray" + of_array, kView, new_array);
  family.add("copy(a)", kVarying, [](const Call& call) { return as_type({}, call.value("a")); });
  family.add("arange(start, stop=None, step=1, dtype=None)", range);
  family.add("linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0)", evenly_spaced);
  family.add("logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None, axis=0)", spaced_in_exponent);
  family.add("geomspace(start, stop, num=50, endpoint=True, dtype=None, axis=0)", spaced_in_ratio);
  family.add("meshgrid(*xi, indexing='xy', sparse=False, copy=True)", coordinate_grids);
  family.add("indices(dimensions, dtype=None, sparse=False)", index_grids);
  family.add("ix_(*args)", crossed_indices);
  family.add("uniform(seed, *extents)", [](const Call& call) { return random(Operation::Uniform, call); });
  family.add("normal(seed, *extents)", [](const Call& call) { return random(Operation::Normal, call); });
}

const RegisterFunctions kBuilding("building", add_building);

}  // namespace
}  // namespace mudarun
