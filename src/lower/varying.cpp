#include "lower/varying.h"

#include <algorithm>

namespace mudarun {

void require_fixed(const Value& value) {
  RunningLoop* loop = nullptr;
  for (const Counted& length : value.lengths) loop = inner_of(loop, length.loop);
  if (loop != nullptr) need_numbers(loop, "only arithmetic, reductions and products take an extent that varies");
}

Counted length_along(const Value& value, std::size_t axis) {
  return value.lengths.empty() ? Counted{} : value.lengths[axis];
}

Value with_lengths(Value value, std::vector<Counted> lengths) {
  const bool varies = std::any_of(lengths.begin(), lengths.end(), [](const Counted& each) { return each.loop; });
  value.lengths = varies ? std::move(lengths) : std::vector<Counted>{};
  for (const Counted& length : value.lengths) value.loop = inner_of(value.loop, length.loop);
  if (value.parts) require_fixed(value);
  return value;
}

std::vector<Counted> common_lengths(const std::vector<Value>& values, const Shape& shape) {
  if (std::all_of(values.begin(), values.end(), [](const Value& value) { return value.lengths.empty(); })) return {};
  std::vector<Counted> lengths(shape.size());
  for (std::size_t back = 1; back <= shape.size(); ++back) {
    std::optional<Counted> common;
    for (const Value& value : values) {
      if (back > value.shape.size() || value.shape[value.shape.size() - back] == 1) continue;
      const Counted own = length_along(value, value.shape.size() - back);
      if (common && *common != own) need_numbers(inner_of(common->loop, own.loop), "two extents may differ");
      common = own;
    }
    lengths[shape.size() - back] = common.value_or(Counted{});
  }
  return lengths;
}

std::vector<Counted> moved_lengths(const Value& value, std::vector<AxisMap>& axes, const Shape& shape) {
  std::vector<Counted> lengths(shape.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    AxisMap& map = axes[axis];
    if (!value.lengths[axis]) continue;
    const bool reverses = map.step == -1 && map.start == value.shape[axis] - 1;
    if (map.from < 0 || !(reverses || (map.start == 0 && map.step == 1)) || map.shift ||
        shape[map.from] != value.shape[axis])
      require_fixed(value);
    if (reverses) map = {-1, -1, map.from, value.lengths[axis]};
    lengths[map.from] = value.lengths[axis];
  }
  return lengths;
}

OpId within_lengths(Builder& builder, const std::vector<Counted>& lengths, const Index& index) {
  OpId within = builder.constant(Scalar::of(true));
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    if (!lengths[axis]) continue;
    const OpId length = lengths[axis].in(builder);
    Linear excess = linear_form(builder.ops(), index[axis]);
    excess.add(linear_form(builder.ops(), length), -1);
    const OpId beyond = builder.affine(excess);
    const Range negative{std::min<std::int64_t>(builder[beyond].range.low, -1), 0};
    within = builder.apply(Operation::BitAnd, within, builder.inside(beyond, negative));
  }
  return within;
}

Value filled_along(const Value& value, std::size_t axis, Scalar filler) {
  if (!length_along(value, axis)) return value;
  std::vector<Counted> own(value.lengths.size());
  std::vector<Counted> others = value.lengths;
  std::swap(own[axis], others[axis]);
  const Value whole = padded(value);
  const auto element = [whole, own, filler](Emitter& emit, const Index& index) {
    const OpId within = within_lengths(emit.builder, own, index);
    const OpId given = emit.at(whole, index);
    return emit.builder.select(within, given, emit.builder.constant(filler));
  };
  return with_lengths(derived_value(value.kind, value.shape, {whole}, element), std::move(others));
}

Value count_along(const Value& value, std::size_t axis) {
  const Counted length = length_along(value, axis);
  if (!length) return weak_integer(value.shape[axis]);
  const Range counts{0, length.range().high};
  Value count = derived_value({Type::I64, true}, {}, {}, [=](Emitter& emit, const Index&) {
    return emit.builder.clamp(length.in(emit.builder), counts);
  });
  count.loop = length.loop;
  count.interval = {0, static_cast<double>(counts.high - 1)};
  return count;
}

}  // namespace mudarun
