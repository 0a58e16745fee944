#pragma once

#include <functional>
#include <map>
#include <memory>

#include "ir/builder.h"
#include "lower/counted.h"
#include "lower/file_scope.h"
#include "lower/interval.h"

namespace mudarun {

// Where each axis of an array comes from, once it is indexed with numbers and slices.
struct AxisMap {
  std::int64_t start = 0;
  std::int64_t step = 0;
  int from = -1;    // the axis of the result that walks it; none if it is fixed at `start`
  Counted shift{};  // added to `start`
};

// Elements of a buffer. For complex ones it picks their real parts.
struct Selection {
  BufferId buffer{};
  std::vector<AxisMap> axes;
  Box within{};  // the bounds of the view that it is taken from, which a varying extent's padding may leave

  // Holds its elements in every pass.
  Box bounds(const Shape& shape) const;
  // The innermost loop whose counter moves it, if any does.
  RunningLoop* loop() const;
};

class Emitter;
using Index = std::vector<OpId>;

// Where an axis stands when the result is at `index`.
OpId coordinate(Builder& builder, const AxisMap& axis, const Index& index);

// An array that is not computed until a loop asks for its elements. Loops ask only for real ones: a complex array is a
// pair of those (see lower/complex.h), and a tuple a list of any values (see lower/lists.h).
struct Value {
  using Element = std::function<OpId(Emitter&, const Index&)>;
  enum class Brackets : std::uint8_t { None, Round, Square };

  ValueType kind;
  Shape shape{};
  std::shared_ptr<const Element> element{};  // null if it is known, complex or a tuple
  std::optional<Known> known{};
  std::optional<Selection> selection{};  // if it is a view
  std::vector<BufferId> reads{};
  bool checked = false;   // computing an element can fail the run
  bool computes = false;  // it does arithmetic, and does not just rearrange or convert another value
  int height = 1;
  RunningLoop* loop = nullptr;                        // the innermost loop whose counter it follows
  std::optional<Interval> interval{};                 // of a weak integer that does so
  std::vector<Counted> lengths{};                     // of each axis, if a counter sets any: see lower/varying.h
  std::shared_ptr<const std::vector<Value>> parts{};  // of a complex array: the real and the imaginary one
  std::shared_ptr<const std::vector<Value>> items{};  // of a tuple
  Brackets written_in = Brackets::None;               // of a list: see lower/lists.h

  Type type() const { return kind.type; }
  bool reads_buffer(BufferId buffer) const { return std::find(reads.begin(), reads.end(), buffer) != reads.end(); }
};

// Puts elements of values into one loop.
class Emitter {
 public:
  Emitter(Shape domain, Arguments& arguments) : builder(std::move(domain)), arguments_(arguments) {}

  // `index` may have more axes than the value, which is then broadcast.
  OpId at(const Value& value, const Index& index);

  Builder builder;
  // If set, it gives the elements of the values that compute.
  std::function<OpId(const Value&, const Index&)> compute;

 private:
  Arguments& arguments_;
  std::map<std::pair<std::shared_ptr<const Value::Element>, Index>, OpId> emitted_;
};

// Each of these throws an Error without a place if its operands do not fit.

Value known_value(Number number);
inline Value weak_integer(std::int64_t number) { return known_value(Number::weak_integer(number)); }
inline Value weak_real(double number) { return known_value(Number::weak_real(number)); }
// The loop's pass. Weak integers do not wrap, so an operation calls need_numbers where wrapping could change its
// result.
Value counter_value(RunningLoop& loop);
Value buffer_value(BufferId id, const Buffers& buffers);
Value selected_value(Selection selection, Shape shape, Type type);
// A real value computed from real `inputs`, which `element` must hold copies of.
Value derived_value(ValueType kind, Shape shape, const std::vector<Value>& inputs, Value::Element element);

// Adds to `value` what follows from its being made of `inputs`: the buffers that it reads, say.
Value inheriting(Value value, const std::vector<Value>& inputs);

Shape broadcast_shape(const std::vector<Value>& values);
Value apply(Operation operation, const Value& a);
Value apply(Operation operation, const Value& a, const Value& b);
// Throws if it would drop an imaginary part.
Value cast(Type type, const Value& value);
// Whether it is not zero.
Value truth(const Value& value);
Value where(const Value& condition, const Value& yes, const Value& no);

}  // namespace mudarun
