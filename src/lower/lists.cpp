#include "lower/lists.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/limits.h"
#include "lower/complex.h"
#include "lower/counted_views.h"
#include "lower/indexing.h"
#include "lower/shapes.h"

namespace mudarun {
namespace {

// Longer lists become tables in memory; shorter ones are chosen among in the kernel.
constexpr std::size_t kLongestInline = 8;
constexpr std::int64_t kMostItems = 4096;

// The lengths of the first item at each depth.
Shape nesting_of(const Value& tuple) {
  Shape shape;
  for (const Value* inner = &tuple; inner != nullptr && inner->items;
       inner = inner->items->empty() ? nullptr : inner->items->data()) {
    shape.push_back(std::ssize(*inner->items));
  }
  return shape;
}

// Gives false if the tuple is ragged, or holds an array. `formula` may be null.
bool collect(const Value& value, const Expr* formula, const Shape& shape, std::size_t depth,
             std::vector<Value>& singles) {
  if (!value.items && !value.shape.empty()) return false;
  if ((value.items != nullptr) != (depth < shape.size()) || (value.items && std::ssize(*value.items) != shape[depth])) {
    if (formula == nullptr) return false;
    fail(formula->where, "this list is ragged: its first items give it the shape {}", format_shape(shape));
  }
  if (!value.items) {
    singles.push_back(value);
    return true;
  }
  const bool written = formula != nullptr && formula->kind == Expr::Kind::List;
  for (std::size_t at = 0; at < value.items->size(); ++at) {
    if (!collect((*value.items)[at], written ? &formula->args[at] : nullptr, shape, depth + 1, singles)) return false;
  }
  return true;
}

Value array_of_reals(Lowering& lowering, const std::vector<Value>& singles, const Shape& shape, Type type) {
  std::map<std::size_t, Value> computed;
  for (std::size_t at = 0; at < singles.size(); ++at) {
    const Value& single = singles[at];
    if (!single.known || single.known->recipe || singles.size() <= kLongestInline)
      computed.emplace(at, cast(type, single));
  }
  Value rest = cast(type, weak_integer(0));
  if (computed.size() < singles.size()) {
    Array contents(type, shape);
    std::byte* next = contents->data;
    for (const Value& single : singles) {
      if (single.known) single.known->number.to(type).write(next);
      next += size_bytes(type);
    }
    rest = lowering.table(std::move(contents));
  }
  if (computed.empty() && !singles.empty()) return rest;
  std::vector<Value> inputs = {rest};
  for (const auto& [at, value] : computed) inputs.push_back(value);
  return derived_value({type}, shape, inputs, [shape, rest, computed](Emitter& emit, const Index& index) {
    const OpId position = emit.builder.flatten(index, shape);
    OpId chosen = emit.at(rest, index);
    for (const auto& [at, value] : computed) {
      const auto low = static_cast<std::int64_t>(at);
      const OpId here = emit.builder.inside(position, {low, low + 1});
      chosen = emit.builder.select(here, emit.at(value, {}), chosen);
    }
    return chosen;
  });
}

Value to_array(Lowering& lowering, const Value& tuple, const Expr* formula, std::optional<Type> type) {
  if (!tuple.items) return tuple;
  const Shape shape = nesting_of(tuple);
  std::vector<Value> singles;
  if (holds_array(tuple) || !collect(tuple, formula, shape, 0, singles)) {
    std::vector<Value> rows;
    for (const Value& item : *tuple.items) rows.push_back(as_array(lowering, item, type));
    return stack(rows, 0);
  }
  ValueType common{Type::Bool, true};
  for (const Value& single : singles) common = common_type(common, single.kind);
  // As in NumPy, a number does not wrap to the type of its neighbours. But a u64 or a float keeps its type, and
  // does not make f64 of the list.
  for (const Value& single : singles)
    common = is_integer(common.type) && common.type != Type::U64 ? common_type(common, {single.type()}) : common;
  const Type element = type.value_or(singles.empty() ? Type::F64 : common.type);
  if (!is_complex(element)) return array_of_reals(lowering, singles, shape, element);
  for (Value& single : singles) single = cast(element, single);
  return by_parts(singles, [&](const std::vector<Value>& parts) {
    return array_of_reals(lowering, parts, shape, part_type(element));
  });
}

// An element of an array that is made of numbers alone, such as -c[q] for a list param c.
std::optional<Number> constant_element(Lowering& lowering, const Value& array, std::int64_t position) {
  Arguments unused;
  Emitter emit({}, unused);
  const OpId element = emit.at(array, {emit.builder.index(position)});
  const std::optional<Scalar> value = constant_value(emit.builder.ops(), element, lowering.buffers());
  return value ? std::optional(Number::of(*value)) : std::nullopt;
}

std::optional<Value> slice_tuple(Lowering& lowering, const Value& tuple, const Expr& slice) {
  const std::vector<Value>& items = *tuple.items;
  const auto part = [&](std::size_t at, std::int64_t otherwise) {
    return slice.args[at].kind == Expr::Kind::None ? otherwise : lowering.integer(slice.args[at], "a bound");
  };
  const std::int64_t count = std::ssize(items);
  const std::int64_t step = std::clamp(part(2, 1), -count - 1, count + 1);
  if (step == 0) return std::nullopt;
  const std::int64_t before = step > 0 ? 0 : -1;
  const auto bound = [&](std::int64_t written) {
    return std::clamp(written < 0 ? written + count : written, before, count + before);
  };
  const std::int64_t stop = bound(part(1, step > 0 ? count : -count - 1));
  std::vector<Value> kept;
  for (std::int64_t at = bound(part(0, step > 0 ? 0 : count)); step > 0 ? at < stop : at > stop; at += step)
    kept.push_back(items[at]);
  return with_items(tuple, std::move(kept));
}

}  // namespace

Value tuple_value(std::vector<Value> items) {
  Value tuple = inheriting({.kind = {Type::F64}, .shape = {std::ssize(items)}}, items);
  tuple.items = std::make_shared<std::vector<Value>>(std::move(items));
  return tuple;
}

Value list_value(std::vector<Value> items, Value::Brackets written_in) {
  Value list = tuple_value(std::move(items));
  list.written_in = written_in;
  return list;
}

bool is_list(const Value& value) { return value.items && value.written_in != Value::Brackets::None; }

Value with_items(const Value& like, std::vector<Value> items) { return list_value(std::move(items), like.written_in); }

Value map_items(const Value& tuple, const std::function<Value(const Value&)>& change) {
  std::vector<Value> items = *tuple.items;
  for (Value& item : items) item = change(item);
  return with_items(tuple, std::move(items));
}

bool is_sequence(const Value& value) { return value.items && (!is_list(value) || holds_array(value)); }

bool is_tuple_of_indices(const Value& value) {
  return is_sequence(value) && value.written_in != Value::Brackets::Square;
}

Value tuple_of(const Shape& numbers) {
  std::vector<Value> items;
  items.reserve(numbers.size());
  for (const std::int64_t number : numbers) items.push_back(weak_integer(number));
  return tuple_value(std::move(items));
}

bool holds_array(const Value& value) {
  return value.items ? std::any_of(value.items->begin(), value.items->end(), holds_array) : !value.shape.empty();
}

std::vector<Value> items_of(const Value& value) {
  if (value.items) return *value.items;
  if (value.shape.empty()) fail({}, "expected a tuple, a list or an array here, not a single value");
  if (value.shape[0] > kMostItems) fail({}, "an array of more than {} rows cannot be taken apart", kMostItems);
  std::vector<Value> rows;
  rows.reserve(static_cast<std::size_t>(value.shape[0]));
  for (std::int64_t row = 0; row < value.shape[0]; ++row) rows.push_back(pick_along(value, 0, row));
  return rows;
}

Value as_array(Lowering& lowering, const Value& value, std::optional<Type> type) {
  return to_array(lowering, value, nullptr, type);
}

Value as_array(Lowering& lowering, const Value& value, const Expr& formula, std::optional<Type> type) {
  const Expr* written = formula.kind == Expr::Kind::List ? &formula : nullptr;
  return located(formula.where, [&] { return to_array(lowering, value, written, type); });
}

Value evaluate_stored(Lowering& lowering, const Expr& formula) {
  Value value = lowering.evaluate_any(formula);
  std::vector<Value> singles;
  if (formula.kind != Expr::Kind::List || !collect(value, nullptr, nesting_of(value), 0, singles)) return value;
  Value array = as_array(lowering, value);
  array.written_in = value.written_in;
  return array;
}

std::optional<Value> join_tuples(const std::string& symbol, const Value& a, const Value& b) {
  if (!is_sequence(a) && !is_sequence(b)) return std::nullopt;
  if (!a.items) return symbol == "*" ? join_tuples(symbol, b, a) : std::nullopt;
  std::vector<Value> items;
  const auto append = [&](const Value& tuple) {
    if (std::ssize(items) > kMostItems) fail({}, "a tuple can be made of at most {} items", kMostItems);
    items.insert(items.end(), tuple.items->begin(), tuple.items->end());
  };
  if (symbol == "+" && b.items) {
    append(a);
    append(b);
  } else if (symbol == "*" && b.known && !b.known->recipe && b.kind == ValueType{Type::I64, true}) {
    for (Wide copy = 0; copy < b.known->number.integer && !a.items->empty(); ++copy) append(a);
  } else {
    return std::nullopt;
  }
  return holds_array(a) ? with_items(a, std::move(items)) : tuple_value(std::move(items));
}

std::optional<Value> joined_lists(Lowering& lowering, const Expr& formula) {
  if (formula.kind == Expr::Kind::List) return tuple_value(*lowering.evaluate_any(formula).items);
  if (formula.kind != Expr::Kind::Operator || (formula.name != "+" && formula.name != "*")) return std::nullopt;
  const std::optional<Value> a = joined_lists(lowering, formula.args.front());
  const std::optional<Value> b = joined_lists(lowering, formula.args.back());
  if (!a && !b) return std::nullopt;
  const auto operand = [&](const std::optional<Value>& joined, const Expr& written) {
    const Value value = joined ? *joined : lowering.evaluate_any(written);
    const bool counts = formula.name == "*" && (value.known || value.kind.weak) && is_integer(value.type());
    return counts ? weak_integer(known_integer(lowering, value, written, "a count")) : value;
  };
  return join_tuples(formula.name, operand(a, formula.args.front()), operand(b, formula.args.back()));
}

std::optional<Value> index_tuple(Lowering& lowering, const Value& tuple, const Expr& formula) {
  if (formula.args.size() == 2 && formula.args[1].kind == Expr::Kind::Slice)
    return slice_tuple(lowering, tuple, formula.args[1]);
  Value picked = tuple;
  for (const Expr& item : std::span(formula.args).subspan(1)) {
    if (!picked.items || !is_index_value(lowering, item)) return std::nullopt;
    const Value index = lowering.evaluate(item);
    if (!index.known && !index.kind.weak) return std::nullopt;
    if (index.loop != nullptr) {
      picked = pick_item(lowering, *picked.items, index, item);
      continue;
    }
    const std::int64_t count = std::ssize(*picked.items);
    const std::int64_t written = known_integer(lowering, index, item, "an index");
    if (written < -count || written >= count)
      fail(item.where, "the index {} is outside this list, whose length is {}", written, count);
    picked = Value((*picked.items)[written < 0 ? written + count : written]);
  }
  return picked;
}

Expr literal_of(Lowering& lowering, const Value& value, const Expr& formula) {
  if (!value.items && !value.parts)
    return {Expr::Kind::Number, 1, formula.where, {}, {}, lowering.number(value, formula, "a param").weakened()};
  Expr literal{value.items ? Expr::Kind::List : Expr::Kind::Operator, 1, formula.where, value.items ? "[" : "+"};
  for (const Value& item : value.items ? *value.items : *value.parts) {
    const bool written = formula.kind == Expr::Kind::List;
    literal.args.push_back(literal_of(lowering, item, written ? formula.args[literal.args.size()] : formula));
  }
  if (value.parts) literal.args.back().kind = Expr::Kind::Imaginary;
  return literal;
}

std::int64_t known_integer(Lowering& lowering, const Value& value, const Expr& formula, std::string_view what) {
  const Number number = lowering.number(value, formula, what);
  if (const std::optional<std::int64_t> whole = number.whole()) return *whole;
  if (std::abs(number.as_double()) > 1e18) fail(formula.where, "{} of {} overflows 64 bits", what, number.text());
  fail(formula.where, "{} must be a whole number, not {}; round() or '//' gives one", what, number.text());
}

Shape known_integers(Lowering& lowering, const Value& value, const Expr& formula, std::string_view what) {
  if (const std::optional<Value> joined = value.items ? std::nullopt : joined_lists(lowering, formula))
    return known_integers(lowering, *joined, formula, what);
  const bool is_row = !value.items && !value.parts && value.shape.size() == 1 && value.shape[0] <= kMostItems;
  if (!value.items && !is_row) return {known_integer(lowering, value, formula, what)};
  Shape numbers;
  for (std::int64_t at = 0; at < value.shape[0]; ++at) {
    const std::optional<Number> constant = is_row ? constant_element(lowering, value, at) : std::nullopt;
    const Value item = constant ? known_value(*constant) : is_row ? value : (*value.items)[at];
    numbers.push_back(
        known_integer(lowering, item, formula.kind == Expr::Kind::List ? formula.args[at] : formula, what));
  }
  return numbers;
}

Shape known_counts(Lowering& lowering, const Value& value, const Expr& formula, std::string_view what) {
  Shape counts = known_integers(lowering, value, formula, what);
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const Expr& written = formula.kind == Expr::Kind::List ? formula.args[at] : formula;
    if (counts[at] < 0) fail(written.where, "{} cannot be negative, and this is {}", what, counts[at]);
  }
  return counts;
}

}  // namespace mudarun
