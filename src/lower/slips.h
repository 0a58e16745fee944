#pragma once

#include "lower/lowering.h"

// Warnings of formulas that have a defined result, but hardly the one that their writer meant.
namespace mudarun {

// An integer array to a negative integer power is truncated, where NumPy would refuse it.
void warn_of_negative_power(const Value& base, const Value& exponent, Location where);

// A tuple of single values that is written in the file counts as a list, so x[(i, j)] is not x[i, j] as in NumPy.
void warn_of_tuple_as_rows(const Value& index, const Expr& formula);

// `formula`, which has come to `value`, is assigned to elements of `type`. Warns if it is a number, or a list with a
// number, that an integer type cannot hold.
void warn_of_unfit_numbers(Lowering& lowering, const Expr& formula, const Value& value, Type type);

}  // namespace mudarun
