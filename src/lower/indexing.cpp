#include "lower/indexing.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "lower/complex.h"
#include "lower/counted_views.h"
#include "lower/lists.h"
#include "lower/slips.h"
#include "lower/varying.h"

namespace mudarun {
namespace {

using Kind = Expr::Kind;

class IndexReader {
 public:
  IndexReader(Lowering& lowering, const Value& base, const Expr& formula)
      : lowering_(lowering), base_(base), formula_(formula) {}

  Indexed read() {
    const std::span<const Expr> items = std::span(formula_.args).subspan(1);
    const bool is_one_value = items.size() == 1 && is_index_value(lowering_, items.front());
    const bool together = is_one_value ? read_one_value(items.front()) : read_items(items);
    while (axes_.size() < base_.shape.size()) keep_whole();
    Indexed indexed(with_lengths(remap(padded(base_), axes_, shape_), lengths_));
    if (!gathers_.empty()) place_gathers(indexed, together);
    return indexed;
  }

 private:
  // These two give whether the numbers and arrays among the indices stand together.
  bool read_one_value(const Expr& item) {
    const Value given = lowering_.evaluate_any(item);
    const std::vector<Value> indices = is_tuple_of_indices(given) ? *given.items : std::vector{given};
    if (indices.size() > base_.shape.size()) refuse_count(item);
    if (base_.shape.size() > 1) warn_of_tuple_as_rows(given, item);
    for (const Value& index : indices) pick(index, item);
    return true;
  }

  bool read_items(std::span<const Expr> items) {
    const auto ellipses = std::ranges::count(items, Kind::Ellipsis, &Expr::kind);
    const auto new_axes = std::ranges::count_if(items, [&](const Expr& item) { return is_new_axis(lowering_, item); });
    const auto used = static_cast<std::size_t>(std::ssize(items) - new_axes - ellipses);
    if (used > base_.shape.size() || ellipses > 1) refuse_count(items.back());
    std::vector<std::size_t> picks;
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (is_new_axis(lowering_, items[at])) {
        shape_.push_back(1);
        lengths_.emplace_back();
      } else if (items[at].kind == Kind::Ellipsis) {
        for (std::size_t skipped = used; skipped < base_.shape.size(); ++skipped) keep_whole();
      } else if (items[at].kind == Kind::Slice) {
        slice(items[at]);
      } else {
        pick(lowering_.evaluate_any(items[at]), items[at]);
        picks.push_back(at);
      }
    }
    return picks.empty() || picks.back() - picks.front() + 1 == picks.size();
  }

  [[noreturn]] void refuse_count(const Expr& last) const {
    fail(last.where, "too many indices for {}, whose shape is {}", subject(), format_shape(base_.shape));
  }

  std::int64_t extent() const { return base_.shape[axes_.size()]; }
  std::string subject() const { return formula_.base().kind == Kind::Name ? quote(formula_.base().name) : "the value"; }
  std::string this_axis() const {
    return fmt::format("{}{}, whose extent is {}",
                       base_.shape.size() > 1 ? fmt::format("axis {} of ", axes_.size()) : "", subject(), extent());
  }

  Counted length() const { return length_along(base_, axes_.size()); }
  CountedAxis counted_axis() const { return {lowering_, extent(), length(), this_axis()}; }

  void keep(AxisMap axis, std::int64_t kept, Counted varying = {}) {
    axis.from = static_cast<int>(shape_.size());
    axes_.push_back(axis);
    shape_.push_back(kept);
    lengths_.push_back(varying);
  }
  void keep_whole() { keep({0, 1}, extent(), length()); }

  // Counts from the end if it is negative.
  std::int64_t bound(const Value& given, const Expr& formula, std::string_view what, Range allowed) {
    const std::int64_t written =
        known_integer(lowering_, given, formula, fmt::format("{} {}", what == "index" ? "an" : "a", what));
    const std::int64_t value = written < 0 ? written + extent() : written;
    if (value < allowed.low || value >= allowed.high)
      fail(formula.where, "the {} {} is outside {}", what, written, this_axis());
    return value;
  }

  void slice(const Expr& item) {
    const auto given = [&](std::size_t part) { return item.args[part].kind != Kind::None; };
    const std::int64_t n = extent();
    const std::int64_t step = given(2) ? std::clamp(lowering_.integer(item.args[2], "a step"), -n - 1, n + 1) : 1;
    if (step == 0) fail(item.args[2].where, "a step cannot be 0");
    const std::optional<Value> from = given(0) ? std::optional(lowering_.evaluate(item.args[0])) : std::nullopt;
    const std::optional<Value> to = given(1) ? std::optional(lowering_.evaluate(item.args[1])) : std::nullopt;
    if (length() || (from && from->loop != nullptr) || (to && to->loop != nullptr)) {
      const CountedAxis::Slice cut = counted_axis().slice(from, to, step, item);
      return keep(cut.map, cut.extent, cut.length);
    }
    const Range allowed = step > 0 ? Range{0, n + 1} : Range{-1, n};
    const std::int64_t start = from ? bound(*from, item.args[0], "bound", allowed) : step > 0 ? 0 : n - 1;
    const std::int64_t stop = to ? bound(*to, item.args[1], "bound", {allowed.low, n + 1}) : step > 0 ? n : -1;
    const std::int64_t kept =
        ceil_div(std::max<std::int64_t>(step > 0 ? stop - start : start - stop, 0), std::abs(step));
    keep({kept > 0 ? start : 0, kept > 1 ? step : 1}, kept);
  }

  void pick(const Value& given, const Expr& item) {
    const Value index = as_array(lowering_, given);
    if (index.type() == Type::Bool) {
      fail(item.where,
           "a mask picks a number of elements that depends on the data, so it can only be assigned to; "
           "where(mask, a, b) chooses by a mask, and the 'select' kernel packs");
    }
    if (index.known || index.kind.weak) {
      const bool counted = index.loop != nullptr || length();
      axes_.push_back(counted ? counted_axis().pick(index, item) : AxisMap{bound(index, item, "index", {0, extent()})});
      return;
    }
    if (!is_integer(index.type()))
      fail(item.where, "an index must be an integer, not {}; cast it, as in i32(x)", name_of(index.type()));
    gathers_.push_back({shape_.size(), cast(index.type() == Type::U64 ? Type::U64 : Type::I64, index),
                        lowering_.failure_site(item.where, "the index {} is outside " + this_axis())});
    keep_whole();
  }

  // NumPy puts the arrays' common shape where they stand if they stand together, and otherwise first.
  void place_gathers(Indexed& indexed, bool together) {
    require_fixed(indexed.sliced);
    std::vector<Value> arrays;
    for (auto gather = gathers_.rbegin(); gather != gathers_.rend(); ++gather) {
      require_fixed(gather->index);
      arrays.push_back(gather->index);
      indexed.shape.erase(indexed.shape.begin() + static_cast<std::ptrdiff_t>(gather->axis));
    }
    const Shape common = broadcast_shape(arrays);
    indexed.gathered_at = together ? gathers_.front().axis : 0;
    indexed.shape.insert(indexed.shape.begin() + static_cast<std::ptrdiff_t>(indexed.gathered_at), common.begin(),
                         common.end());
    indexed.gathers = std::move(gathers_);
  }

  Lowering& lowering_;
  const Value& base_;
  const Expr& formula_;
  std::vector<AxisMap> axes_;
  Shape shape_;
  std::vector<Counted> lengths_;
  std::vector<Indexed::Gather> gathers_;
};

}  // namespace

Index Indexed::source(Emitter& emit, const Index& index) const {
  const auto first = index.begin() + static_cast<std::ptrdiff_t>(gathered_at);
  const auto last = first + static_cast<std::ptrdiff_t>(shape.size() + gathers.size() - sliced.shape.size());
  Index coordinates(index.begin(), first);
  coordinates.insert(coordinates.end(), last, index.end());
  for (const Gather& gather : gathers) {
    const OpId picked =
        emit.builder.checked(emit.at(gather.index, {first, last}), sliced.shape[gather.axis], gather.site);
    coordinates.insert(coordinates.begin() + static_cast<std::ptrdiff_t>(gather.axis), picked);
  }
  return coordinates;
}

Value Indexed::value() const {
  if (gathers.empty()) return sliced;
  if (sliced.parts) {
    return by_parts(sliced, [self = *this](const Value& part) mutable {
      self.sliced = part;
      return self.value();
    });
  }
  std::vector<Value> inputs = {sliced};
  for (const Gather& gather : gathers) inputs.push_back(gather.index);
  Value gathered = derived_value({sliced.type()}, shape, inputs, [self = *this](Emitter& emit, const Index& index) {
    return emit.at(self.sliced, self.source(emit, index));
  });
  gathered.checked = true;
  return gathered;
}

bool is_new_axis(const Lowering& lowering, const Expr& item) {
  return item.kind == Kind::None || (item.is_name("newaxis") && !lowering.is_own_name(item.name));
}

bool is_index_value(const Lowering& lowering, const Expr& item) {
  return item.kind != Kind::Slice && item.kind != Kind::Ellipsis && !is_new_axis(lowering, item);
}

Indexed apply_index(Lowering& lowering, const Value& base, const Expr& formula) {
  // Every index of a gather is checked, also those whose elements the brackets leave out.
  return IndexReader(lowering, base.checked ? lowering.materialize(base) : base, formula).read();
}

Value remap(const Value& value, const std::vector<AxisMap>& axes, Shape shape) {
  if (!value.lengths.empty()) {
    std::vector<AxisMap> within_padding = axes;
    std::vector<Counted> lengths = moved_lengths(value, within_padding, shape);
    return with_lengths(remap(padded(value), within_padding, std::move(shape)), std::move(lengths));
  }
  if (value.selection) {
    Selection selection = *value.selection;
    selection.within = selection.bounds(value.shape);
    for (AxisMap& inner : selection.axes) {
      if (inner.from < 0) continue;
      const AxisMap& outer = axes[inner.from];
      inner = {inner.start + inner.step * outer.start, inner.step * outer.step, outer.from,
               add_multiple(inner.shift, outer.shift, inner.step)};
    }
    return selected_value(std::move(selection), std::move(shape), value.type());
  }
  if (value.parts) return by_parts(value, [&](const Value& part) { return remap(part, axes, shape); });
  Value moved =
      derived_value({value.type()}, std::move(shape), {value}, [value, axes](Emitter& emit, const Index& index) {
        Index coordinates;
        for (const AxisMap& axis : axes) coordinates.push_back(coordinate(emit.builder, axis, index));
        return emit.at(value, coordinates);
      });
  for (const AxisMap& axis : axes) moved.loop = inner_of(moved.loop, axis.shift.loop);
  return moved;
}

}  // namespace mudarun
