#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/limits.h"
#include "lower/arithmetic.h"
#include "lower/complex.h"
#include "lower/functions/common.h"
#include "lower/lists.h"
#include "lower/reductions.h"
#include "lower/shapes.h"

namespace mudarun {
namespace {

// For each element of a matrix, which diagonal it is on: its column less its row.
Value diagonal_numbers(std::int64_t rows, std::int64_t columns) { return positions({columns}) - positions({rows, 1}); }

Value or_zero(const Value& condition, const Value& array) {
  return cast(array.type(), where(condition, array, cast(array.type(), weak_integer(0))));
}

// `k` may follow a counter or a buffer, since it does not change the shape.
Value triangle(const Call& call, bool lower) {
  const Value array = of_rank_at_least(call, "m", 1);
  const std::size_t rank = array.shape.size();
  const Value numbers = diagonal_numbers(array.shape[rank < 2 ? 0 : rank - 2], array.shape.back());
  return or_zero(lower ? numbers <= call.value("k") : numbers >= call.value("k"), array);
}

Value numbers_of_new_matrix(const Call& call) {
  return diagonal_numbers(call.count("N"), call.count(call.given("M") ? "M" : "N"));
}

// The diagonal becomes the last axis.
Value diagonal(const Value& array, std::int64_t offset, std::size_t rows, std::size_t columns) {
  if (rows == columns) fail({}, "a diagonal needs two different axes");
  const std::size_t last = array.shape.size() - 1;
  const Value matrices = move_axis(move_axis(array, rows, last), columns - (columns > rows ? 1 : 0), last);
  offset = std::clamp(offset, -array.shape[rows], array.shape[columns]);
  const std::int64_t first_row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t first_column = std::max<std::int64_t>(offset, 0);
  Shape shape(matrices.shape.begin(), matrices.shape.end() - 1);
  shape.back() = std::min(array.shape[rows] - first_row, array.shape[columns] - first_column);
  return reindex(matrices, shape, [=](Builder& builder, Index index) {
    const OpId position = index.back();
    index.back() = builder.affine(position, 1, first_row);
    index.push_back(builder.affine(position, 1, first_column));
    return index;
  });
}

Value diagonal_of(const Call& call) {
  const Value array = of_rank_at_least(call, "a", 2);
  const std::size_t rank = array.shape.size();
  return diagonal(array, call.integer("offset"), call.axis("axis1", rank), call.axis("axis2", rank));
}

Value trace(const Call& call) {
  const std::optional<Type> type = call.type("dtype");
  return as_type(type, by_parts(as_type(type, diagonal_of(call)),
                                [&](const Value& part) { return sum(call.lowering, part, part.shape.size() - 1); }));
}

Value matrix_with_diagonal(const Value& row, std::int64_t written) {
  const std::int64_t offset = std::clamp(written, -limits::kElements, limits::kElements);
  const std::int64_t size = row.shape[0] + std::abs(offset);
  // An element above the main diagonal is found by its row, and one below by its column.
  const Value spread =
      reindex(row, {size, size}, [offset, length = row.shape[0]](Builder& builder, const Index& index) {
        return Index{builder.clamp(index[offset >= 0 ? 0 : 1], {0, std::max<std::int64_t>(length, 1)})};
      });
  return or_zero(equal(diagonal_numbers(size, size), weak_integer(offset)), spread);
}

Value to_or_from_diagonal(const Call& call) {
  const Value array = call.value("v");
  if (array.shape.size() == 1) return matrix_with_diagonal(array, call.integer("k"));
  return diagonal(of_rank(call, "v", 2), call.integer("k"), 0, 1);
}

Value with_diagonal_filled(const Call& call) {
  Value matrix = of_rank(call, "a", 2);
  const Value values = ravel(as_type(matrix.type(), call.value("val")));
  if (values.shape[0] == 0) return matrix;
  const Value by_row =
      reindex(values, {matrix.shape[0], 1}, [period = values.shape[0]](Builder& builder, const Index& index) {
        return Index{builder.remainder(index[0], period)};
      });
  return cast(matrix.type(), where(is_zero(diagonal_numbers(matrix.shape[0], matrix.shape[1])), by_row, matrix));
}

Value diagonal_indices(std::int64_t extent, std::int64_t rank) {
  if (rank > static_cast<std::int64_t>(limits::kRank)) fail({}, "an array has at most {} axes", limits::kRank);
  return tuple_value(std::vector(static_cast<std::size_t>(rank), positions({extent})));
}

void add_diagonals(Family& family) {
  family.add("eye(N, M=None, k=0, dtype=None)", [](const Call& call) {
    return cast(call.type("dtype").value_or(Type::F64), equal(numbers_of_new_matrix(call), call.value("k")));
  });
  family.add("identity(n, dtype=None)", [](const Call& call) {
    return cast(call.type("dtype").value_or(Type::F64), is_zero(diagonal_numbers(call.count("n"), call.count("n"))));
  });
  family.add("tri(N, M=None, k=0, dtype=None)", [](const Call& call) {
    return cast(call.type("dtype").value_or(Type::F64), numbers_of_new_matrix(call) <= call.value("k"));
  });
  family.add("tril(m, k=0)", [](const Call& call) { return triangle(call, true); });
  family.add("triu(m, k=0)", [](const Call& call) { return triangle(call, false); });
  family.add("diag(v, k=0)", to_or_from_diagonal);
  family.add("diagflat(v, k=0)",
             [](const Call& call) { return matrix_with_diagonal(ravel(call.value("v")), call.integer("k")); });
  family.add("diagonal(a, offset=0, axis1=0, axis2=1)", diagonal_of);
  family.add("linalg.diagonal(a, *, offset=0, axis1=-2, axis2=-1)", diagonal_of);
  family.add("trace(a, offset=0, axis1=0, axis2=1, dtype=None)", trace);
  family.add("linalg.trace(a, *, offset=0, axis1=-2, axis2=-1, dtype=None)", trace);
  family.add("diag_indices(n, ndim=2)",
             [](const Call& call) { return diagonal_indices(call.count("n"), call.count("ndim")); });
  family.add("diag_indices_from(arr)", kOutline, [](const Call& call) {
    const Shape shape = call.outline("arr").shape;
    if (shape.size() < 2 || shape != Shape(shape.size(), shape.front()))
      fail(call.place("arr"), "diag_indices_from needs two or more axes of one extent, not {}", format_shape(shape));
    return diagonal_indices(shape.front(), std::ssize(shape));
  });
  family.add("fill_diagonal(a, val)", with_diagonal_filled);
}

const RegisterFunctions kDiagonals("diagonals", add_diagonals);

}  // namespace
}  // namespace mudarun
