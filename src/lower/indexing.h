#pragma once

#include "lower/lowering.h"

namespace mudarun {

// A value with one pair of brackets applied.
struct Indexed {
  struct Gather {
    std::size_t axis;  // of `sliced`
    Value index;
    std::int64_t site;
  };

  Value sliced;  // after the numbers and slices; axes that buffers index are still whole
  std::vector<Gather> gathers{};
  Shape shape{};
  std::size_t gathered_at = 0;  // where in `shape` the index arrays' common shape starts

  explicit Indexed(Value whole) : sliced(std::move(whole)), shape(sliced.shape) {}

  // The element of `sliced` that stands at `index`.
  Index source(Emitter& emit, const Index& index) const;
  Value value() const;
};

// None or newaxis.
bool is_new_axis(const Lowering& lowering, const Expr& item);
// Whether an item between brackets is a formula, and not a slice, `...` or a new axis.
bool is_index_value(const Lowering& lowering, const Expr& item);

// `formula` is an Expr::Kind::Subscript, and `base` the value of what it indexes.
Indexed apply_index(Lowering& lowering, const Value& base, const Expr& formula);

// `axes` has an entry for each axis of `value`.
Value remap(const Value& value, const std::vector<AxisMap>& axes, Shape shape);

}  // namespace mudarun
