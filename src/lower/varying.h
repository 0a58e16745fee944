#pragma once

#include <vector>

#include "lower/value.h"

// Values whose extents vary with a counter, such as a[k, :k]. Their shape is that of the largest pass, and the elements
// beyond Value::lengths hold anything: stores mask them, and reductions leave them out. Whatever else meets such a
// value calls need_numbers.
namespace mudarun {

void require_fixed(const Value& value);

// Its length along an axis, or none if that is its extent.
Counted length_along(const Value& value, std::size_t axis);
// `lengths` has an entry for each axis, or is empty.
Value with_lengths(Value value, std::vector<Counted> lengths);
inline Value padded(Value value) { return with_lengths(std::move(value), {}); }

// The lengths of values that broadcast to `shape`.
std::vector<Counted> common_lengths(const std::vector<Value>& values, const Shape& shape);

// The lengths that `remap` gives a value, which must keep its varying axes whole. A map that reverses one is made to
// start at its last element, and not at that of its padding.
std::vector<Counted> moved_lengths(const Value& value, std::vector<AxisMap>& axes, const Shape& shape);

// Whether `index` is within all the lengths.
OpId within_lengths(Builder& builder, const std::vector<Counted>& lengths, const Index& index);

// The value with `filler` beyond its length along an axis, which then counts as fixed.
Value filled_along(const Value& value, std::size_t axis, Scalar filler);

// How many elements the value has along an axis: a weak integer.
Value count_along(const Value& value, std::size_t axis);

}  // namespace mudarun
