#include "lower/products.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "lower/arithmetic.h"
#include "lower/complex.h"
#include "lower/functions/common.h"
#include "lower/lists.h"
#include "lower/shapes.h"

namespace mudarun {
namespace {

using AxisList = std::vector<std::size_t>;

Value flat(const Value& x) { return reshape(x, {count_of(x.shape)}); }

// Unlike an operator, a function takes a plain number as an array of its own type.
Value array_of(const Call& call, std::string_view name) {
  const Value x = call.value(name);
  return cast(x.type(), x);
}

[[noreturn]] void refuse_shapes(const Value& a, std::size_t of_a, const Value& b, std::size_t of_b) {
  fail({}, "the shapes {} and {} do not multiply: axis {} of the first has {} elements, and axis {} of the second {}",
       format_shape(a.shape), format_shape(b.shape), of_a, a.shape[of_a], of_b, b.shape[of_b]);
}

// The axes that are not summed, and then those that are.
Value summed_last(const Value& x, const AxisList& summed) {
  AxisList order(x.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t axis) { return std::ranges::find(summed, axis) != summed.end(); });
  order.insert(order.end(), summed.begin(), summed.end());
  return permute(x, order);
}

Value tensordot(Lowering& lowering, const Value& a, const AxisList& of_a, const Value& b, const AxisList& of_b) {
  if (of_a.size() != of_b.size())
    fail({}, "tensordot sums as many axes of one array as of the other, not {} and {}", of_a.size(), of_b.size());
  for (std::size_t at = 0; at < of_a.size(); ++at) {
    if (a.shape[of_a[at]] != b.shape[of_b[at]]) refuse_shapes(a, of_a[at], b, of_b[at]);
  }
  Value left = summed_last(a, of_a);
  for (std::size_t kept = of_b.size(); kept < b.shape.size(); ++kept)
    left = expand_dims(left, a.shape.size() - of_a.size());
  AxisList summed(of_a.size());
  std::iota(summed.begin(), summed.end(), left.shape.size() - summed.size());
  return contract(lowering, left, summed_last(b, of_b), summed);
}

AxisList axes_in(const Call& call, const Value& written, std::size_t rank) {
  AxisList axes;
  const auto count = static_cast<std::int64_t>(rank);
  // `written` is only an item of the argument, so the argument's formula gives no more than its place.
  const Expr place{Expr::Kind::Number, 1, call.place("axes")};
  for (const std::int64_t axis : known_integers(call.lowering, written, place, "an axis")) {
    if (axis < -count || axis >= count) fail(call.place("axes"), "there is no axis {} in an array of {}", axis, rank);
    axes.push_back(static_cast<std::size_t>(axis < 0 ? axis + count : axis));
    if (std::ranges::count(axes, axes.back()) > 1) fail(call.place("axes"), "axis {} is given twice", axis);
  }
  return axes;
}

Value call_tensordot(const Call& call) {
  const Value a = array_of(call, "a");
  const Value b = array_of(call, "b");
  if (const Value axes = call.any("axes"); axes.items || !axes.shape.empty()) {
    const std::vector<Value> both = items_of(axes);
    if (both.size() != 2) fail(call.place("axes"), "'axes' is a count, or the axes of each of the two arrays");
    return tensordot(call.lowering, a, axes_in(call, both[0], a.shape.size()), b,
                     axes_in(call, both[1], b.shape.size()));
  }
  const auto count = static_cast<std::size_t>(call.count("axes"));
  if (count > std::min(a.shape.size(), b.shape.size()))
    fail(call.place("axes"), "{} and {} do not both have {} axes", describe(a), describe(b), count);
  AxisList of_a(count);
  AxisList of_b(count);
  std::iota(of_a.begin(), of_a.end(), a.shape.size() - count);
  std::iota(of_b.begin(), of_b.end(), 0);
  return tensordot(call.lowering, a, of_a, b, of_b);
}

// Sums the last axis of `a` and the axis of `b` that stands `from_end` from its end, or else its only one.
Value dot(Lowering& lowering, const Value& a, const Value& b, std::size_t from_end) {
  if (a.shape.empty() || b.shape.empty()) return a * b;
  return tensordot(lowering, a, {a.shape.size() - 1}, b, {std::max(b.shape.size(), from_end) - from_end});
}

Value vecdot(Lowering& lowering, const Value& a, std::size_t of_a, const Value& b, std::size_t of_b) {
  if (a.shape[of_a] != b.shape[of_b]) refuse_shapes(a, of_a, b, of_b);
  return contract(lowering, conjugate(summed_last(a, {of_a})), summed_last(b, {of_b}),
                  std::max(a.shape.size(), b.shape.size()) - 1);
}

Value kron(const Call& call) {
  const Value a = array_of(call, "a");
  const Value b = array_of(call, "b");
  Shape of_a, of_b, shape;
  for (std::size_t back = std::max(a.shape.size(), b.shape.size()); back > 0; --back) {
    const auto extent = [&](const Value& x) { return back > x.shape.size() ? 1 : x.shape[x.shape.size() - back]; };
    of_a.insert(of_a.end(), {extent(a), 1});
    of_b.insert(of_b.end(), {1, extent(b)});
  }
  const Value blocks = reshape(a, of_a) * reshape(b, of_b);
  for (std::size_t axis = 0; axis < blocks.shape.size(); axis += 2)
    shape.push_back(blocks.shape[axis] * blocks.shape[axis + 1]);
  return reshape(blocks, shape);
}

// It walks the axis of `b` that is `from_end` places from its end.
Value call_dot(const Call& call, std::size_t from_end) {
  const Value a = array_of(call, "a");
  return dot(call.lowering, a, array_of(call, "b"), from_end);
}

Value cross_product(const Call& call) {
  const auto axis_of = [&](const char* own, std::size_t rank) {
    return call.axis(call.given("axis") ? "axis" : own, rank);
  };
  const auto vectors = [&](const char* name, const char* axis) {
    const Value array = of_rank_at_least(call, name, 1);
    Value moved = move_axis(array, axis_of(axis, array.shape.size()), array.shape.size() - 1);
    if (moved.shape.back() != 3)
      fail(call.place(name), "cross takes vectors of 3 elements, not {}; in a plane write ax * by - ay * bx",
           moved.shape.back());
    return moved;
  };
  const auto ahead = [](const Value& array, std::int64_t places) {
    return roll(array, -places, array.shape.size() - 1);
  };
  const Value a = vectors("a", "axisa");
  const Value b = vectors("b", "axisb");
  const Value product = ahead(a, 1) * ahead(b, 2) - ahead(a, 2) * ahead(b, 1);
  return move_axis(product, product.shape.size() - 1, axis_of("axisc", product.shape.size()));
}

void add_products(Family& family) {
  family.add("cross(a, b, axisa=-1, axisb=-1, axisc=-1, axis=None)", cross_product);
  family.add("matmul(x1, x2)", kVarying, [](const Call& call) {
    const Value a = call.value("x1");
    return matmul(call.lowering, a, call.value("x2"));
  });
  family.add("dot(a, b)", kVarying, [](const Call& call) { return call_dot(call, 2); });
  family.add("inner(a, b)", [](const Call& call) { return call_dot(call, 1); });
  family.add("vdot(a, b)", [](const Call& call) {
    const Value a = array_of(call, "a");
    const Value b = array_of(call, "b");
    if (count_of(a.shape) != count_of(b.shape))
      fail(call.where, "vdot needs as many elements in {} as in {}", describe(a), describe(b));
    return a.shape == b.shape ? contract(call.lowering, conjugate(a), b, {})
                              : vecdot(call.lowering, flat(a), 0, flat(b), 0);
  });
  family.add("vecdot(x1, x2, *, axis=-1)", [](const Call& call) {
    const Value a = call.value("x1");
    const Value b = call.value("x2");
    return vecdot(call.lowering, a, call.axis("axis", a.shape.size()), b, call.axis("axis", b.shape.size()));
  });
  family.add("matvec(x1, x2)", [](const Call& call) {
    const Value a = of_rank_at_least(call, "x1", 2);
    const Value x = of_rank_at_least(call, "x2", 1);
    const Value column = matmul(call.lowering, a, expand_dims(x, x.shape.size()));
    return pick_along(column, column.shape.size() - 1, 0);
  });
  family.add("vecmat(x1, x2)", [](const Call& call) {
    const Value x = of_rank_at_least(call, "x1", 1);
    const Value row =
        matmul(call.lowering, expand_dims(conjugate(x), x.shape.size() - 1), of_rank_at_least(call, "x2", 2));
    return pick_along(row, row.shape.size() - 2, 0);
  });
  family.add("outer(a, b)", kVarying, [](const Call& call) {
    const Value a = array_of(call, "a");
    return expand_dims(flat(a), 1) * flat(array_of(call, "b"));
  });
  family.add("kron(a, b)", kron);
  family.add("tensordot(a, b, axes=2)", call_tensordot);
  family.add("einsum(subscripts, *operands, optimize=False)", [](const Call& call) {
    const std::string subscripts = call.text("subscripts");
    const std::vector<Value> operands = call.values("operands");
    return located(call.place("subscripts"), [&] { return einsum(call.lowering, subscripts, operands); });
  });
}

const RegisterFunctions kProducts("products", add_products);

}  // namespace
}  // namespace mudarun
