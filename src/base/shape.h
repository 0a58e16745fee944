#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/rounding.h"

namespace mudarun {

using Shape = std::vector<std::int64_t>;

// For a shape that has passed checked_count.
std::int64_t count_of(const Shape& shape);

// The number of elements, or nothing if an extent is negative or the non-zero ones multiply past limits::kElements.
std::optional<std::int64_t> checked_count(const Shape& shape);

// Row-major, in elements.
Shape dense_strides(const Shape& shape);

// The coordinates of a row-major position.
Shape unflatten(std::int64_t position, const Shape& shape);

// NumPy's rule; nothing if the shapes do not fit.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);

// "[3, 4]"
std::string format_shape(const Shape& shape);

}  // namespace mudarun
