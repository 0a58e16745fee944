#include "lower/slips.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "lower/lists.h"

namespace mudarun {
namespace {

// A param that the script sets may have another value by the time that the node runs.
bool is_fixed_number(const Value& value) { return value.known && !value.known->recipe && value.kind.weak; }

// A formula such as n / 2 may be meant to drop its fraction, but a written 2.5 is not.
bool warn_if_unfit(const Number& number, const Expr& formula, Type type) {
  const bool drops_fraction = number.is_real() && formula.kind != Expr::Kind::Number;
  if ((drops_fraction ? Number::weak_real(std::trunc(number.real)) : number).fits(type)) return false;
  log::warn(formula.where.annotate(fmt::format("{} does not fit the type {}, and becomes {}", number.text(),
                                               name_of(type), format_scalar(number.to(type)))));
  return true;
}

// Stops at the first.
bool warn_of_unfit_item(Lowering& lowering, const Expr& item, Type type) {
  if (item.kind == Expr::Kind::Number) return warn_if_unfit(item.number, item, type);
  if (item.kind == Expr::Kind::List)
    return std::ranges::any_of(item.args, [&](const Expr& inner) { return warn_of_unfit_item(lowering, inner, type); });
  const Value value = lowering.outline(item);
  return is_fixed_number(value) && warn_if_unfit(value.known.value().number, item, type);
}

}  // namespace

void warn_of_negative_power(const Value& base, const Value& exponent, Location where) {
  if (base.kind.weak || !is_integer(base.type()) || !is_integer(exponent.type()) || !is_fixed_number(exponent)) return;
  if (exponent.known.value().number.integer >= 0) return;
  log::warn(where.annotate(
      "an integer to a negative power is truncated, to 0 unless it is 1 or -1; write the exponent as a float, as in "
      "** -1.0"));
}

void warn_of_tuple_as_rows(const Value& index, const Expr& formula) {
  const bool is_tuple = index.items || formula.kind == Expr::Kind::Name;
  if (!is_tuple || index.written_in != Value::Brackets::Round || is_tuple_of_indices(index)) return;
  log::warn(formula.where.annotate(
      "a tuple of single values picks rows here, where NumPy gives each its own axis; write x[i, j] for an element, "
      "or x[[i, j]] for rows"));
}

void warn_of_unfit_numbers(Lowering& lowering, const Expr& formula, const Value& value, Type type) {
  if (!is_integer(type)) return;
  if (formula.kind == Expr::Kind::List) {
    warn_of_unfit_item(lowering, formula, type);
  } else if (is_fixed_number(value)) {
    warn_if_unfit(value.known.value().number, formula, type);
  }
}

}  // namespace mudarun
