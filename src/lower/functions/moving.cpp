#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/scoped.h"
#include "lower/counted_views.h"
#include "lower/functions/common.h"
#include "lower/lists.h"
#include "lower/shapes.h"

namespace mudarun {
namespace {

using AxisList = std::vector<std::size_t>;

Value reshaped(const Call& call) {
  const Value array = call.value("a");
  Shape shape = call.integers("shape");
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = 1;
    const std::int64_t rest = checked_count(shape).value_or(0);
    *open = rest > 0 && count_of(array.shape) % rest == 0 ? count_of(array.shape) / rest : -1;
  }
  if (call.word("order", {"C", "F"}) == "C") return reshape(array, shape);
  return transpose(reshape(transpose(array), {shape.rbegin(), shape.rend()}));
}

Value flattened(const Call& call) {
  return ravel(call.word("order", {"C", "F"}) == "C" ? call.value("a") : transpose(call.value("a")));
}

Value transposed(const Call& call) {
  const Value array = call.value("a");
  if (!call.given("axes")) return transpose(array);
  const AxisList order = call.axis_list("axes", array.shape.size());
  if (order.size() != array.shape.size())
    fail(call.place("axes"), "the array has {} axes, and each must be named once", array.shape.size());
  return permute(array, order);
}

Value swap_axes(const Value& array, std::size_t first, std::size_t second) {
  AxisList order(array.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[first], order[second]);
  return permute(array, order);
}

Value with_axes_moved(const Call& call) {
  const Value array = call.value("a");
  const std::size_t rank = array.shape.size();
  const AxisList from = call.axis_list("source", rank);
  const AxisList to = call.axis_list("destination", rank);
  if (from.size() != to.size()) fail(call.place("destination"), "each axis that moves needs one destination");
  AxisList order(rank, rank);
  for (std::size_t at = 0; at < from.size(); ++at) order[to[at]] = from[at];
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (std::find(from.begin(), from.end(), axis) == from.end()) *std::find(order.begin(), order.end(), rank) = axis;
  }
  return permute(array, order);
}

Value squeezed(const Call& call) {
  Value array = call.value("a");
  const AxisList axes = call.axes("axis", array.shape.size());
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (array.shape[*axis] == 1) {
      array = pick_along(array, *axis, 0);
    } else if (call.given("axis")) {
      fail(call.place("axis"), "only an axis of extent 1 can be squeezed, and axis {} has {}", *axis,
           array.shape[*axis]);
    }
  }
  return array;
}

Value expanded(const Call& call) {
  Value array = call.value("a");
  for (const std::size_t axis : call.axes("axis", array.shape.size() + call.integers("axis").size()))
    array = expand_dims(array, axis);
  return array;
}

Value flip(const Value& array, std::size_t axis) {
  return slice_along(array, axis, array.shape[axis] - 1, array.shape[axis], -1);
}

Value flip_call(const Call& call) {
  Value array = call.value("m");
  for (const std::size_t axis : call.axes("axis", array.shape.size())) array = flip(array, axis);
  return array;
}

Value rotated(const Call& call) {
  Value array = call.value("m");
  const AxisList plane = call.axis_list("axes", array.shape.size());
  if (plane.size() != 2) fail(call.place("axes"), "a rotation needs two axes");
  for (std::int64_t turns = (call.integer("k") % 4 + 4) % 4; turns > 0; --turns)
    array = swap_axes(flip(array, plane[1]), plane[0], plane[1]);
  return array;
}

// Numbers, or in a long loop also formulas of its counter.
std::vector<Value> shifts_of(const Call& call) {
  const Value given = call.any("shift");
  if (given.loop == nullptr || given.loop->is_short) return items_of(tuple_of(call.integers("shift")));
  return given.shape.empty() ? std::vector{given} : items_of(given);
}

Value rolled(const Call& call) {
  const Value given = call.value("a");
  Value array = call.given("axis") ? given : ravel(given);
  const std::vector<Value> shifts = shifts_of(call);
  const Shape axes = call.given("axis") ? call.integers("axis") : Shape{0};
  const std::optional<Shape> pairs = broadcast({std::ssize(shifts)}, {std::ssize(axes)});
  if (!pairs) fail(call.place("shift"), "roll has {} shifts for {} axes", shifts.size(), axes.size());
  for (std::size_t at = 0; at < static_cast<std::size_t>(pairs->front()); ++at) {
    const Value& shift = shifts[at % shifts.size()];
    const std::size_t axis = call.checked_axis("axis", axes[at % axes.size()], array.shape.size());
    array = shift.loop != nullptr
                ? roll_by_counter(array, shift, axis)
                : roll(array, known_integer(call.lowering, shift, call.formula("shift"), "a shift"), axis);
  }
  return reshape(array, given.shape);
}

std::int64_t times(std::int64_t extent, std::int64_t copies) {
  const std::optional<std::int64_t> product = checked_count({extent, copies});
  if (!product) fail({}, "{} copies of {} elements are too many", copies, extent);
  return *product;
}

Value tiled(const Call& call) {
  Shape shape = call.extents("reps");
  const Value array = with_rank(call.value("A"), shape.size());
  shape.insert(shape.begin(), array.shape.size() - shape.size(), 1);
  std::transform(array.shape.begin(), array.shape.end(), shape.begin(), shape.begin(), times);
  return reindex(array, shape, [periods = array.shape](Builder& builder, Index index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] = builder.remainder(index[axis], periods[axis]);
    return index;
  });
}

Value repeated(const Call& call) {
  const auto [array, axis] = along(call, "a");
  if (!call.any("repeats").reads.empty())
    fail(call.place("repeats"),
         "with counts from a buffer, the shape of repeat would depend on the data; gather with "
         "searchsorted(cumsum(counts), arange(n), side=\"right\")");
  const Shape counts = call.extents("repeats");
  Shape shape = array.shape;
  if (counts.size() == 1) {
    shape[axis] = times(shape[axis], counts[0]);
    return reindex(array, shape, [axis = axis, count = counts[0]](Builder& builder, Index index) {
      index[axis] = builder.quotient(index[axis], count);
      return index;
    });
  }
  if (std::ssize(counts) != shape[axis])
    fail(call.place("repeats"), "there are {} counts for {} elements", counts.size(), shape[axis]);
  std::vector<Value> runs = {slice_along(array, axis, 0, 0)};
  for (std::int64_t at = 0; at < std::ssize(counts); ++at) {
    shape[axis] = counts[at];
    runs.push_back(broadcast_to(slice_along(array, axis, at, 1), shape));
  }
  return concatenate(runs, axis);
}

// The call's arrays, each passed through `prepare`.
std::vector<Value> pieces(const Call& call, std::string_view name, const std::function<Value(const Value&)>& prepare) {
  std::vector<Value> all = call.values(name);
  if (all.empty()) fail(call.place(name), "{} needs at least one array", call.spelling);
  for (Value& piece : all) piece = prepare(as_type({}, piece));
  return all;
}

Value unchanged(const Value& array) { return array; }
Value as_column(const Value& array) { return array.shape.size() < 2 ? transpose(with_rank(array, 2)) : array; }
Value as_volume(const Value& array) { return array.shape.size() < 3 ? expand_dims(with_rank(array, 2), 2) : array; }

Value concatenated(const Call& call) {
  const std::vector<Value> all = pieces(call, "arrays", call.given("axis") ? unchanged : ravel);
  return as_type(call.type("dtype"), concatenate(all, call.given("axis") ? call.axis("axis", all[0].shape.size()) : 0));
}

Value appended(const Call& call) {
  const auto [array, axis] = along(call, "arr");
  return concatenate({array, along(call, "values").array}, axis);
}

Value split_along(const Call& call, std::size_t axis, bool evenly) {
  constexpr std::int64_t kMostSections = 4096;
  const Value array = of_rank_at_least(call, "ary", axis + 1);
  const std::int64_t extent = array.shape[axis];
  Shape cuts = call.integers("indices_or_sections");
  if (call.any("indices_or_sections").shape.empty()) {
    const std::int64_t sections = std::exchange(cuts, {}).front();
    if (sections < 1 || sections > kMostSections || (evenly && extent % sections != 0))
      fail(call.place("indices_or_sections"), "an extent of {} cannot be split into {} equal sections", extent,
           sections);
    for (std::int64_t at = 1; at < sections; ++at)
      cuts.push_back(at * (extent / sections) + std::min(at, extent % sections));
  }
  cuts.push_back(extent);
  std::vector<Value> sections;
  std::int64_t start = 0;
  for (const std::int64_t cut : cuts) {
    const std::int64_t stop = std::clamp<std::int64_t>(cut < 0 ? cut + extent : cut, 0, extent);
    sections.push_back(slice_along(array, axis, start, Range{start, stop}.size()));
    start = stop;
  }
  return list_value(sections, Value::Brackets::Square);
}

void add_measures(Family& family) {
  const auto extent = [](const Call& call, const Shape& shape) {
    return weak_integer(shape[call.axis("axis", shape.size())]);
  };
  family.add("shape(a, axis=None)", kOutline, [extent](const Call& call) {
    const Shape shape = call.outline("a").shape;
    return call.given("axis") ? extent(call, shape) : tuple_of(shape);
  });
  family.add("size(a, axis=None)", kOutline, [extent](const Call& call) {
    const Shape shape = call.outline("a").shape;
    return call.given("axis") ? extent(call, shape) : weak_integer(count_of(shape));
  });
  family.add("ndim(a)", kOutline, [](const Call& call) { return weak_integer(std::ssize(call.outline("a").shape)); });
  family.add("len(a)", kOutline, [](const Call& call) {
    const Shape shape = call.lowering.without_computing([&] { return call.any("a"); }).shape;
    if (shape.empty()) fail(call.place("a"), "a single value has no length");
    return weak_integer(shape.front());
  });
}

void add_axes(Family& family) {
  add_measures(family);
  family.add("reshape(a, *shape, order='C')", kView, reshaped);
  family.add("ravel(a, order='C')", kView, flattened);
  family.add("flatten(a, order='C')", flattened);
  family.add("item(a)", [](const Call& call) { return reshape(call.value("a"), {}); });
  family.add("transpose|permute_dims|T(a, *axes)", kVaryingView, transposed);
  family.add("matrix_transpose|mT(x)", kView, [](const Call& call) {
    const Value array = of_rank_at_least(call, "x", 2);
    return swap_axes(array, array.shape.size() - 2, array.shape.size() - 1);
  });
  family.add("swapaxes(a, axis1, axis2)", kView, [](const Call& call) {
    const std::size_t rank = call.value("a").shape.size();
    return swap_axes(call.value("a"), call.axis("axis1", rank), call.axis("axis2", rank));
  });
  family.add("moveaxis(a, source, destination)", kView, with_axes_moved);
  family.add("squeeze(a, axis=None)", kView, squeezed);
  family.add("expand_dims(a, axis)", kView, expanded);
  family.add("atleast_1d(a)", kView, [](const Call& call) { return with_rank(call.value("a"), 1); });
  family.add("atleast_2d(a)", kView, [](const Call& call) { return with_rank(call.value("a"), 2); });
  family.add("atleast_3d(a)", kView, [](const Call& call) { return as_volume(call.value("a")); });
  family.add("broadcast_to(array, shape)", kView,
             [](const Call& call) { return broadcast_to(as_type({}, call.value("array")), call.extents("shape")); });
  family.add("broadcast_arrays(*args)", [](const Call& call) {
    const Shape shape = broadcast_shape(call.values("args"));
    return tuple_value(pieces(call, "args", [&](const Value& array) { return broadcast_to(array, shape); }));
  });
}

void add_moves(Family& family) {
  family.add("flip(m, axis=None)", kVaryingView, flip_call);
  family.add("flipud(m)", kVaryingView, [](const Call& call) { return flip(of_rank_at_least(call, "m", 1), 0); });
  family.add("fliplr(m)", kVaryingView, [](const Call& call) { return flip(of_rank_at_least(call, "m", 2), 1); });
  family.add("rot90(m, k=1, axes=(0, 1))", kView, rotated);
  family.add("roll(a, shift, axis=None)", rolled);
  family.add("tile(A, reps)", tiled);
  family.add("repeat(a, repeats, axis=None)", repeated);
}

void add_joins(Family& family) {
  family.add("concatenate|concat(arrays, axis=0, *, dtype=None)", concatenated);
  family.add("stack(arrays, axis=0, *, dtype=None)", [](const Call& call) {
    const std::vector<Value> all = pieces(call, "arrays", unchanged);
    return as_type(call.type("dtype"), stack(all, call.axis("axis", all[0].shape.size() + 1)));
  });
  family.add("hstack(tup, *, dtype=None)", [](const Call& call) {
    const std::vector<Value> all = pieces(call, "tup", [](const Value& array) { return with_rank(array, 1); });
    return as_type(call.type("dtype"), concatenate(all, all[0].shape.size() == 1 ? 0 : 1));
  });
  family.add("vstack(tup, *, dtype=None)", [](const Call& call) {
    const std::vector<Value> all = pieces(call, "tup", [](const Value& array) { return with_rank(array, 2); });
    return as_type(call.type("dtype"), concatenate(all, 0));
  });
  family.add("dstack(tup)", [](const Call& call) { return concatenate(pieces(call, "tup", as_volume), 2); });
  family.add("column_stack(tup)", [](const Call& call) { return concatenate(pieces(call, "tup", as_column), 1); });
  family.add("append(arr, values, axis=None)", appended);
  for (const bool evenly : {true, false}) {
    family.add(fmt::format("{}split(ary, indices_or_sections, axis=0)", evenly ? "" : "array_"), kView,
               [evenly](const Call& call) {
                 return split_along(call, call.axis("axis", call.value("ary").shape.size()), evenly);
               });
  }
  family.add("hsplit(ary, indices_or_sections)", kView,
             [](const Call& call) { return split_along(call, call.value("ary").shape.size() > 1 ? 1 : 0, true); });
  family.add("vsplit(ary, indices_or_sections)", kView, [](const Call& call) { return split_along(call, 0, true); });
  family.add("unstack(x, *, axis=0)", kView, [](const Call& call) {
    return tuple_value(items_of(move_axis(call.value("x"), call.axis("axis", call.value("x").shape.size()), 0)));
  });
}

const RegisterFunctions kAxes("shapes and axes", add_axes);
const RegisterFunctions kMoves("moving", add_moves);
const RegisterFunctions kJoins("joining and splitting", add_joins);

}  // namespace
}  // namespace mudarun
