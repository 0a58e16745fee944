#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"
#include "base/limits.h"
#include "lower/arithmetic.h"
#include "lower/complex.h"
#include "lower/functions/common.h"
#include "lower/matrices.h"
#include "lower/reductions.h"
#include "lower/shapes.h"
#include "lower/varying.h"

namespace mudarun {
namespace {

using enum Operation;

// The array of a call, the axes to take away, and which elements count.
struct Reducing {
  Lowering& lowering;
  Value array;
  Axes axes;
  std::optional<Value> counts{};  // if not all do

  std::int64_t length() const { return count_of(axes.walked(array.shape)); }
  Value kept(const Value& result) const { return reshape(result, axes.kept(array.shape)); }
  // `value`, with `neutral` for the elements that do not count.
  Value among(const Value& value, const Value& neutral) const {
    return counts ? where(*counts, value, cast(value.type(), neutral)) : value;
  }
  Value total(const Value& value) const {
    return by_parts(among(value, weak_integer(0)), [&](const Value& part) { return sum(lowering, part, axes); });
  }
  // How many count, in a type that leaves that of `like` as it is.
  Value number(const Value& like) const {
    if (counts) return cast(compute_type(part_type(like.type())), sum(lowering, *counts, axes));
    Value count = weak_integer(1);
    for (std::size_t axis = 0; axis < array.shape.size(); ++axis)
      count = axes.contains(axis) ? count * count_along(array, axis) : count;
    return count;
  }
};

using Reduce = std::function<Value(const Call&, const Reducing&)>;

enum class Skips : std::uint8_t { Nothing, Nans, Unmasked };

// `parameters` follow the array and the axis, and leave out keepdims and where.
void add_reduction(Family& family, const std::string& names, const std::string& parameters, Skips skips,
                   const Reduce& lower) {
  const char* usual = skips == Skips::Unmasked ? "keepdims=False, where=None" : "keepdims=False";
  const char* axis = names.ends_with(".reduce") ? "0" : "None";
  const std::string usage = fmt::format("{}(a, axis={}, {}, {})", names, axis, parameters, usual);
  family.add(usage, kVarying, [skips, lower](const Call& call) {
    const Value array = call.value("a");
    Reducing reducing{call.lowering, array, call.axes("axis", array.shape.size())};
    if (skips == Skips::Nans) reducing.counts = ~is_nan(array);
    if (skips == Skips::Unmasked && call.given("where"))
      reducing.counts = broadcast_to(truth(call.value("where")), array.shape);
    const Value result = lower(call, reducing);
    return call.flag("keepdims") ? reducing.kept(result) : result;
  });
}

// No reducer multiplies pairs, so the row is folded in half until one element is left.
Value complex_product(Lowering& lowering, const Value& factors, const Axes& axes) {
  Value rows = as_rows(factors, axes);
  Shape shape = rows.shape;
  const std::size_t last = shape.size() - 1;
  while (rows.shape[last] != 1) {
    const std::int64_t half = std::max<std::int64_t>(ceil_div(rows.shape[last], 2), 1);
    shape[last] = 2 * half - rows.shape[last];
    rows = concatenate({rows, filled(shape, rows.type(), weak_integer(1))}, last);
    rows = lowering.materialize(slice_along(rows, last, 0, half) * slice_along(rows, last, half, half));
  }
  return pick_along(rows, last, 0);
}

// The reduction of a tuple of known integers, such as a shape. It is known too, so that it can be an extent.
std::optional<Value> of_known_integers(const Call& call, const Reducing& of, Operation operation) {
  const Value tuple = call.any("a");
  const auto is_known_integer = [](const Value& item) { return item.known && item.type() == Type::I64; };
  if (!tuple.items || tuple.items->empty() || tuple.items->size() > limits::kRank || of.counts ||
      !of.axes.contains(0) || !std::all_of(tuple.items->begin(), tuple.items->end(), is_known_integer) ||
      call.given("initial"))
    return std::nullopt;
  Value result = cast(Type::I64, tuple.items->front());
  for (const Value& item : std::span(*tuple.items).subspan(1)) result = apply(operation, result, cast(Type::I64, item));
  return result;
}

// Computes in the call's dtype, and starts from its initial value.
Value accumulated(const Call& call, const Reducing& of, Operation operation) {
  const std::optional<Type> type = call.type("dtype");
  if (const std::optional<Value> known = of_known_integers(call, of, operation); known && !type) return *known;
  const Value array = as_type(type, of.array);
  const Value factors = of.among(array, weak_integer(1));
  Value result = operation == Add ? of.total(array)
                 : array.parts    ? complex_product(of.lowering, factors, of.axes)
                                  : product(of.lowering, factors, of.axes);
  if (call.given("initial")) result = apply(operation, result, as_type(result.type(), call.value("initial")));
  return as_type(type, result);
}

Value mean_of(const Reducing& of, const Value& array) { return of.total(array) / of.number(array); }

Value averaged(const Call& call, const Reducing& of) {
  const std::optional<Type> type = call.type("dtype");
  return as_type(type, mean_of(of, in_floats(as_type(type, of.array))));
}

Value squared_magnitude(const Value& z) {
  const Value real = real_part(z) * real_part(z);
  return z.parts ? real + imaginary_part(z) * imaginary_part(z) : real;
}

Value variance(const Call& call, const Reducing& of) {
  const Value array = in_floats(as_type(of.array.parts ? std::nullopt : call.type("dtype"), of.array));
  const Value squares = of.total(squared_magnitude(array - of.kept(mean_of(of, array))));
  const Value freedom = of.number(array) - call.value(call.given("correction") ? "correction" : "ddof");
  return cast(squares.type(), squares / apply(Maximum, freedom, weak_integer(0)));
}

Value extremum(const Call& call, const Reducing& of, Reducer reducer) {
  if (of.array.parts) fail_on_complex();
  if (const std::optional<Value> known = of_known_integers(call, of, operation_of(reducer))) return *known;
  const Value array = cast(compute_type(of.array.type()), of.array);
  if (of.counts && !call.given("initial")) fail({}, "with 'where', {} needs 'initial'", call.spelling);
  if (!call.given("initial")) return extreme(of.lowering, reducer, array, of.axes);
  const Value initial = cast(array.type(), call.value("initial"));
  return apply(operation_of(reducer), reduce(of.lowering, reducer, of.among(array, initial), of.axes), initial);
}

Value beyond_all(Reducer reducer) { return weak_real(reducer == Reducer::Min ? kInfinity : -kInfinity); }

Value extremum_of_numbers(const Reducing& of, Reducer reducer) {
  if (!is_float(of.array.type())) return extreme(of.lowering, reducer, of.array, of.axes);
  const Value found = extreme(of.lowering, reducer, of.among(of.array, beyond_all(reducer)), of.axes);
  return where(reduce(of.lowering, Reducer::Max, of.counts.value(), of.axes), found, weak_real(std::nan("")));
}

// Python's min(a, b, ...) of single values. Gives nothing for NumPy's, whose second argument is an axis.
std::optional<Value> extremum_of_arguments(const Call& call, Reducer reducer, const std::string& name) {
  if (call.spelling == name && call.given_by_position("axis") && call.given("axis")) {
    const std::vector<Value> others = call.values("others");
    const auto is_single = [](const Value& value) { return value.shape.empty(); };
    if (is_single(call.value("a")) && is_single(call.any("axis")) && std::ranges::all_of(others, is_single)) {
      Value found = apply(operation_of(reducer), call.value("a"), call.value("axis"));
      for (const Value& other : others) found = apply(operation_of(reducer), found, other);
      return found;
    }
    if (!call.any("axis").items && (!call.any("axis").known || is_float(call.any("axis").type())))
      fail(call.place("axis"), "the second argument of {0} is an axis; write {0}imum(a, b) for two values", name);
  }
  if (call.given("others"))
    fail(call.place("others"), "only Python's {} of single values takes a third argument by position", name);
  return std::nullopt;
}

void add_extremes(Family& family, Reducer reducer, const std::string& name) {
  const Reduce along_axes = [reducer](const Call& call, const Reducing& of) { return extremum(call, of, reducer); };
  add_reduction(family, name + "imum.reduce", "*, initial=None", Skips::Unmasked, along_axes);
  add_reduction(family, fmt::format("{0}|a{0}", name), "*others, initial=None", Skips::Unmasked, along_axes);
  std::function<Value(const Call&)>& lower = family.functions.back().lower;
  lower = [reducer, name, of_array = lower](const Call& call) {
    const std::optional<Value> found = extremum_of_arguments(call, reducer, name);
    return found ? *found : of_array(call);
  };
  add_reduction(family, "nan" + name, "*", Skips::Nans,
                [reducer](const Call&, const Reducing& of) { return extremum_of_numbers(of, reducer); });
  for (const Skips skips : {Skips::Nothing, Skips::Nans}) {
    add_reduction(family, (skips == Skips::Nans ? "nanarg" : "arg") + name, "*", skips,
                  [reducer](const Call&, const Reducing& of) {
                    return arg_extreme(of.lowering, reducer, of.among(of.array, beyond_all(reducer)), of.axes);
                  });
  }
}

Value weighted_average(const Call& call, const Reducing& of) {
  if (!call.given("weights")) return mean_of(of, in_floats(of.array));
  Value weights = call.value("weights");
  if (weights.shape != of.array.shape) {
    const Shape walked = of.axes.walked(of.array.shape);
    if (weights.shape.size() != 1 || !call.given("axis") || call.integers("axis").size() != 1 ||
        weights.shape[0] != of.length())
      fail(call.place("weights"), "weights need the array's shape, or with an axis one weight for each position on it");
    weights = reshape(weights, walked);
  }
  const Type type = promote(in_floats(of.array).type(), weights.type());
  weights = cast(type, weights);
  return of.total(of.array * weights) / of.total(weights);
}

Value vector_norm(const Reducing& of, const Value& array, double order) {
  if (order == 2) return apply(Sqrt, of.total(squared_magnitude(array)));
  const Value sizes = magnitude(array);
  if (order == kInfinity) return apply(Maximum, reduce(of.lowering, Reducer::Max, sizes, of.axes), weak_integer(0));
  if (order == -kInfinity) return extreme(of.lowering, Reducer::Min, sizes, of.axes);
  if (order == 0) return of.total(cast(sizes.type(), truth(sizes)));
  return apply(Power, of.total(apply(Power, sizes, weak_real(order))), weak_real(1 / order));
}

Value matrix_norm(const Call& call, const Reducing& of, const Value& array, const std::vector<std::size_t>& axes) {
  const std::optional<std::string> word = call.lowering.text(call.formula("ord"));
  if (word == "fro" || word == "f") return vector_norm(of, array, 2);
  const double order = word ? 0 : call.number("ord").as_double();
  if (word == "nuc" || std::abs(order) == 2) {
    const std::size_t last = array.shape.size() - 1;
    const Value moved = move_axis(move_axis(array, std::max(axes[0], axes[1]), last), std::min(axes[0], axes[1]), last);
    const Value singular =
        matrices::svd(of.lowering, cast(compute_type(array.type()), moved), matrices::Vectors::None, call.where)
            .front();
    return word ? sum(of.lowering, singular, last - 1)
                : extreme(of.lowering, order > 0 ? Reducer::Max : Reducer::Min, singular, last - 1);
  }
  if (std::abs(order) != 1 && std::abs(order) != kInfinity)
    fail(call.place("ord"), R"(the norm of a matrix takes "fro", "nuc", 1, -1, 2, -2, inf or -inf)");
  const Axes summed(axes[std::abs(order) == 1 ? 0 : 1]);
  const Value sums = reshape(sum(of.lowering, magnitude(array), summed), summed.kept(array.shape));
  if (order < 0) return extreme(of.lowering, Reducer::Min, sums, of.axes);
  return apply(Maximum, reduce(of.lowering, Reducer::Max, sums, of.axes), weak_integer(0));
}

Value norm(const Call& call, bool of_vectors) {
  const Value array = in_floats(call.value("x"));
  const std::vector<std::size_t> axes = call.axis_list("axis", array.shape.size());
  const Reducing of{call.lowering, array, axes};
  if (!of_vectors && (call.given("ord") || call.given("axis")) && axes.size() != 1 && axes.size() != 2)
    fail({}, "a norm with 'ord' or 'axis' is along one axis or two, not {}", axes.size());
  const Value result = !call.given("ord")               ? vector_norm(of, array, 2)
                       : of_vectors || axes.size() == 1 ? vector_norm(of, array, call.number("ord").as_double())
                                                        : matrix_norm(call, of, array, axes);
  return call.flag("keepdims") ? of.kept(result) : result;
}

Value is_close(const Call& call) {
  const Value a = call.value("a");
  const Value b = in_floats(call.value("b"));
  const Value near = magnitude(a - b) <= call.value("atol") + call.value("rtol") * magnitude(b);
  const Value close = (near & apply(IsFinite, b)) | equal(a, b);
  return call.flag("equal_nan") ? close | (is_nan(a) & is_nan(b)) : close;
}

Value are_equal(const Call& call) {
  const Value a = as_type({}, call.value("a1"));
  const Value b = as_type({}, call.value("a2"));
  if (a.shape != b.shape) return cast(Type::Bool, weak_integer(0));
  return reduce(call.lowering, Reducer::Min,
                call.flag("equal_nan") ? equal(a, b) | (is_nan(a) & is_nan(b)) : equal(a, b), {});
}

void add_accumulation(Family& family, const std::string& name, Skips skips, Operation operation) {
  add_reduction(family, name, "dtype=None, *, initial=None", skips,
                [operation](const Call& call, const Reducing& of) { return accumulated(call, of, operation); });
}

// All are true if the least is, and any if the greatest is.
void add_truth(Family& family, const std::string& name, Reducer reducer) {
  add_reduction(family, name, "*", Skips::Unmasked, [reducer](const Call&, const Reducing& of) {
    return reduce(of.lowering, reducer, of.among(truth(of.array), weak_integer(reducer == Reducer::Min ? 1 : 0)),
                  of.axes);
  });
}

void add_reductions(Family& family) {
  for (const Skips skips : {Skips::Unmasked, Skips::Nans}) {
    const std::string prefix = skips == Skips::Nans ? "nan" : "";
    add_accumulation(family, prefix + "sum", skips, Add);
    add_accumulation(family, prefix + "prod", skips, Multiply);
    add_reduction(family, prefix + "mean", "dtype=None, *", skips, averaged);
    add_reduction(family, prefix + "var", "dtype=None, *, ddof=0, correction=None", skips, variance);
    add_reduction(family, prefix + "std", "dtype=None, *, ddof=0, correction=None", skips,
                  [](const Call& call, const Reducing& of) { return apply(Sqrt, variance(call, of)); });
  }
  add_extremes(family, Reducer::Min, "min");
  add_extremes(family, Reducer::Max, "max");
  add_reduction(family, "ptp", "*", Skips::Nothing, [](const Call&, const Reducing& of) {
    const Value most = extreme(of.lowering, Reducer::Max, of.array, of.axes);
    return most - extreme(of.lowering, Reducer::Min, of.array, of.axes);
  });
  add_accumulation(family, "add.reduce", Skips::Unmasked, Add);
  add_accumulation(family, "multiply.reduce", Skips::Unmasked, Multiply);
  for (const char* name : {"all", "logical_and.reduce"}) add_truth(family, name, Reducer::Min);
  for (const char* name : {"any", "logical_or.reduce"}) add_truth(family, name, Reducer::Max);
  add_reduction(family, "count_nonzero", "*", Skips::Nothing,
                [](const Call&, const Reducing& of) { return of.total(truth(of.array)); });
  add_reduction(family, "average", "weights=None, *", Skips::Nothing, weighted_average);
  family.add("norm(x, ord=None, axis=None, keepdims=False)", kVarying,
             [](const Call& call) { return norm(call, false); });
  family.add("vector_norm(x, *, axis=None, keepdims=False, ord=2)", [](const Call& call) { return norm(call, true); });
}

void add_comparisons(Family& family) {
  const std::string parameters = "(a, b, rtol=1e-5, atol=1e-8, equal_nan=False)";
  family.add("isclose" + parameters, is_close);
  family.add("allclose" + parameters,
             [](const Call& call) { return reduce(call.lowering, Reducer::Min, is_close(call), {}); });
  family.add("array_equal(a1, a2, equal_nan=False)", are_equal);
}

const RegisterFunctions kReductions("reductions", add_reductions);
const RegisterFunctions kComparisons("comparing arrays", add_comparisons);

}  // namespace
}  // namespace mudarun
