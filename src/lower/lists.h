#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lower/lowering.h"

// A tuple holds any values: a shape, or a function's several results. A list is a tuple that is written out or is a
// param's, and that operators and brackets take for an array. Only Lowering::evaluate_any gives either;
// Lowering::evaluate makes an array of it. Value::written_in tells (a, b) from [a, b], which differ only as an index,
// and stays on the array that a local makes of either.
namespace mudarun {

Value tuple_value(std::vector<Value> items);
Value list_value(std::vector<Value> items, Value::Brackets written_in);
bool is_list(const Value& value);
// A list if `like` is one, and otherwise a tuple.
Value with_items(const Value& like, std::vector<Value> items);
// The same kind of tuple or list, with `change` applied to each item in order.
Value map_items(const Value& tuple, const std::function<Value(const Value&)>& change);
// Whether `+` and `*` join and repeat it, and do not take it for an array.
bool is_sequence(const Value& value);
// Whether in x[value] each of its items indexes an axis.
bool is_tuple_of_indices(const Value& value);
// Of weak integers.
Value tuple_of(const Shape& numbers);
// Whether some item, at any depth, is more than a single value.
bool holds_array(const Value& value);
// The items of a tuple, or the rows of an array.
std::vector<Value> items_of(const Value& value);

// A nested tuple as one array of `type`, or else of its items' common type. An array is given back as it is.
Value as_array(Lowering& lowering, const Value& value, std::optional<Type> type = {});
// The same for the value of `formula`, at which any error is put.
Value as_array(Lowering& lowering, const Value& value, const Expr& formula, std::optional<Type> type = {});
// What a formula gives to a local or to a pair of brackets. A written list of single values is an array there.
Value evaluate_stored(Lowering& lowering, const Expr& formula);

// Python's `+` and `*` of sequences, as in x.shape + (2,) or [x] * 3. Gives nothing where the operands count as arrays.
std::optional<Value> join_tuples(const std::string& symbol, const Value& a, const Value& b);

// Where counts are wanted, and in array(), written lists join and repeat too: (n,) * 3. Gives nothing for any other
// formula.
std::optional<Value> joined_lists(Lowering& lowering, const Expr& formula);

// `formula` is an Expr::Kind::Subscript of `tuple`. Gives nothing where only an array can take its indices.
std::optional<Value> index_tuple(Lowering& lowering, const Value& tuple, const Expr& formula);

// A formula of numbers alone that gives `value`, which is a param's: a number, a complex one, or nested lists of them.
Expr literal_of(Lowering& lowering, const Value& value, const Expr& formula);

// Whole numbers that are known before the launch. `value` is that of `formula`, and `what` says what each is for: "an
// extent". The plural forms take one number, a tuple, or a row that is made of numbers alone.
std::int64_t known_integer(Lowering& lowering, const Value& value, const Expr& formula, std::string_view what);
Shape known_integers(Lowering& lowering, const Value& value, const Expr& formula, std::string_view what);
Shape known_counts(Lowering& lowering, const Value& value, const Expr& formula, std::string_view what);

}  // namespace mudarun
