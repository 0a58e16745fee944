#include "base/error.h"
#include "base/scoped.h"
#include "lower/complex.h"
#include "lower/functions/table.h"
#include "lower/indexing.h"
#include "lower/lists.h"
#include "lower/lowering.h"
#include "lower/slips.h"
#include "lower/varying.h"

namespace mudarun {
namespace {

Value apply_binary(const std::string& symbol, const Value& a, const Value& b) {
  using enum Operation;
  static const std::map<std::string, Operation> kOperations = {
      {"+", Add},    {"-", Subtract},   {"*", Multiply}, {"/", Divide},   {"//", FloorDivide}, {"%", Modulo},
      {"**", Power}, {"&", BitAnd},     {"|", BitOr},    {"^", BitXor},   {"<<", ShiftLeft},   {">>", ShiftRight},
      {"<", Less},   {"<=", LessEqual}, {"==", Equal},   {"!=", NotEqual}};
  if (symbol == "and" || symbol == "or") return apply(symbol == "and" ? BitAnd : BitOr, truth(a), truth(b));
  if (symbol == ">" || symbol == ">=") return apply(symbol == ">" ? Less : LessEqual, b, a);
  return apply(kOperations.at(symbol), a, b);
}

Value evaluate_operator(Lowering& lowering, const Expr& formula) {
  if (formula.name == "@") return call_function(lowering, formula);
  if (formula.args.size() == 1) {
    const Value a = lowering.evaluate(formula.args.front());
    return apply(formula.name == "-" ? Operation::Negate : Operation::Invert, formula.name == "not" ? truth(a) : a);
  }
  Value a = lowering.evaluate_any(formula.args.front());
  Value b = lowering.evaluate_any(formula.args.back());
  const auto settle_count = [&](const Value& sequence, Value& count, const Expr& written) {
    if (formula.name == "*" && is_sequence(sequence) && count.shape.empty() && is_integer(count.type()))
      count = weak_integer(known_integer(lowering, count, written, "a count"));
  };
  settle_count(a, b, formula.args.back());
  settle_count(b, a, formula.args.front());
  if (std::optional<Value> joined = join_tuples(formula.name, a, b)) return *joined;
  if (a.items) a = as_array(lowering, a);
  if (b.items) b = as_array(lowering, b);
  // A weak integer does not wrap, so a counter that shifts one must be known.
  if (formula.name == "<<" && a.kind == ValueType{Type::I64, true} && b.kind == a.kind && !b.known)
    lowering.number(b, formula.args.back(), "a shift");
  if (formula.name == "**") warn_of_negative_power(a, b, formula.where);
  return apply_binary(formula.name, a, b);
}

// A tuple of single values, such as a shape, is equal to another as a whole. All else is compared element by element.
Value compare(Lowering& lowering, const std::string& symbol, const Value& a, const Value& b) {
  const bool are_tuples = a.items && b.items && !(is_list(a) && is_list(b)) && !holds_array(a) && !holds_array(b);
  if (!are_tuples || (symbol != "==" && symbol != "!="))
    return apply_binary(symbol, as_array(lowering, a), as_array(lowering, b));
  Value same = known_value(Number::weak_bool(a.shape == b.shape));
  for (std::size_t at = 0; a.shape == b.shape && at < a.items->size(); ++at)
    same = apply(Operation::BitAnd, same, compare(lowering, "==", (*a.items)[at], (*b.items)[at]));
  return symbol == "==" ? same : apply(Operation::Invert, same);
}

Value evaluate_comparisons(Lowering& lowering, const Expr& formula) {
  Value left = lowering.evaluate_any(formula.args.front());
  std::optional<Value> all;
  for (std::size_t at = 1; at < formula.args.size(); at += 2) {
    Value right = lowering.evaluate_any(formula.args[at + 1]);
    const Value holds = compare(lowering, formula.args[at].name, left, right);
    all = all ? apply(Operation::BitAnd, *all, holds) : holds;
    left = std::move(right);
  }
  return all.value_or(left);
}

Value evaluate_index(Lowering& lowering, const Expr& formula) {
  const Expr& indexed = formula.args.front();
  const Value base = evaluate_stored(lowering, indexed);
  if (base.items) {
    if (std::optional<Value> item = index_tuple(lowering, base, formula)) return *item;
  }
  return apply_index(lowering, as_array(lowering, base), formula).value();
}

Value evaluate_items(Lowering& lowering, const Expr& list) {
  std::vector<Value> items;
  items.reserve(list.args.size());
  for (const Expr& item : list.args) items.push_back(lowering.evaluate_any(item));
  return list_value(std::move(items), list.name == "(" ? Value::Brackets::Round : Value::Brackets::Square);
}

Value evaluate_kind(Lowering& lowering, const Expr& formula) {
  switch (formula.kind) {
    case Expr::Kind::Number: return known_value(formula.number);
    case Expr::Kind::Imaginary: return complex_value(weak_real(0), known_value(formula.number));
    case Expr::Kind::Name: return lowering.find(formula.name, formula.where);
    case Expr::Kind::Operator: return evaluate_operator(lowering, formula);
    case Expr::Kind::Compare: return evaluate_comparisons(lowering, formula);
    case Expr::Kind::Call:
    case Expr::Kind::Attribute:
    case Expr::Kind::Method: return call_function(lowering, formula);
    case Expr::Kind::Subscript: return evaluate_index(lowering, formula);
    case Expr::Kind::List: return evaluate_items(lowering, formula);
    default: fail(formula.where, "expected a number or an array here");
  }
}

bool passes_on_varying(const Lowering& lowering, const Expr& formula) {
  if (!is_call(formula)) return formula.kind != Expr::Kind::List;
  const Callee callee = callee_of(formula, [&](const std::string& name) { return lowering.is_own_name(name); });
  return traits_of(callee.name).takes_varying;
}

}  // namespace

Value Lowering::evaluate(const Expr& formula) {
  Value value = evaluate_any(formula);
  if (!value.items) return value;
  return as_array(*this, value, formula);
}

Value Lowering::evaluate_any(const Expr& formula) {
  try {
    const bool may_vary = takes_varying;
    const Scoped parts_may_vary(takes_varying, passes_on_varying(*this, formula));
    Value value = evaluate_kind(*this, formula);
    if (!may_vary) require_fixed(value);
    return value;
  } catch (const Error& error) {
    if (error.where().source != nullptr) throw;
    throw error.at(formula.where);
  }
}

}  // namespace mudarun
