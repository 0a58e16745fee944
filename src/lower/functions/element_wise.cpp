#include <cmath>
#include <limits>
#include <numbers>

#include "base/error.h"
#include "base/text.h"
#include "lower/arithmetic.h"
#include "lower/complex.h"
#include "lower/functions/common.h"
#include "lower/lists.h"
#include "lower/shapes.h"

namespace mudarun {
namespace {

using enum Operation;
using std::numbers::pi;

void unary(Family& family, const std::string& names, const std::function<Value(const Value&)>& lower) {
  family.add(names + "(x)", kVarying, [lower](const Call& call) { return lower(call.value("x")); });
}

void binary(Family& family, const std::string& names, const std::function<Value(const Value&, const Value&)>& lower) {
  family.add(names + "(x1, x2)", kVarying, [lower](const Call& call) {
    const Value first = call.value("x1");
    return lower(first, call.value("x2"));
  });
  family.add(join(split(names, '|'), ".outer|") + ".outer(A, B)", [lower](const Call& call) {
    Value first = as_type({}, call.value("A"));
    const Value second = as_type({}, call.value("B"));
    for (std::size_t axis = 0; axis < second.shape.size(); ++axis) first = expand_dims(first, first.shape.size());
    return lower(first, second);
  });
}

void add_operations(Family& family, std::initializer_list<std::pair<const char*, Operation>> operations) {
  for (const auto& entry : operations) {
    const Operation operation = entry.second;
    if (info(operation).arity == 1) {
      unary(family, entry.first, [operation](const Value& x) { return apply(operation, x); });
    } else {
      binary(family, entry.first, [operation](const Value& a, const Value& b) { return apply(operation, a, b); });
    }
  }
}

// Weak integers are Python's, and Python has no such operation: they take their own type.
Value apply_typed(Operation operation, const Value& a, const Value& b) {
  return apply(operation, common_type(a.kind, b.kind) == ValueType{Type::I64, true} ? cast(Type::I64, a) : a, b);
}

Value as_number(const Value& x) { return x.type() == Type::Bool ? cast(Type::I8, x) : x; }

Value truncated(const Value& x) { return is_float(part_type(x.type())) ? apply(Trunc, x) : x; }

Value is_infinite(const Value& x) {
  if (x.parts) return is_infinite(real_part(x)) | is_infinite(imaginary_part(x));
  return equal(magnitude(as_inexact(x)), weak_real(kInfinity));
}

Value rounded(const Call& call) {
  Value x = call.value("a");
  const std::int64_t decimals = call.integer("decimals");
  const bool is_exact = !is_float(part_type(x.type()));
  if (decimals == 0 || (is_exact && decimals > 0)) return apply(Round, x);
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  if (is_exact) return cast(x.type(), apply(Round, x / scale) * scale);
  return decimals > 0 ? apply(Round, x * scale) / scale : apply(Round, x / scale) * scale;
}

Value clipped(const Call& call) {
  Value x = call.value("a");
  const auto keep_within = [&](const char* name, Operation operation) {
    if (!call.given(name)) return;
    const Value bound = call.value(name);
    // A bound beyond all that the type holds does nothing, and need not fit it.
    const bool is_idle = is_integer(x.type()) && bound.kind == ValueType{Type::I64, true} && bound.known &&
                         !bound.known->number.fits(x.type()) &&
                         (bound.known->number.integer < 0) == (operation == Maximum);
    if (is_idle) {
      // Asking for the bound's number has the graph lowered again if a `set` changes it.
      call.number(name);
    } else {
      x = apply(operation, x, bound);
    }
  };
  for (const char* low : {"a_min", "min"}) keep_within(low, Maximum);
  for (const char* high : {"a_max", "max"}) keep_within(high, Minimum);
  return x;
}

Value chosen(const Call& call) {
  if (!call.given("x") || !call.given("y")) {
    fail({},
         "where takes a condition and two values; alone it would give indices whose number depends on the data, "
         "which the 'select' kernel can pack");
  }
  const Value condition = call.value("condition");
  const Value yes = call.value("x");
  return where(condition, yes, call.value("y"));
}

Value selected(const Call& call) {
  const std::vector<Value> conditions = call.values("condlist");
  const std::vector<Value> choices = call.values("choicelist");
  if (conditions.size() != choices.size())
    fail(call.place("choicelist"), "select needs a choice for each of its {} conditions", conditions.size());
  Value result = call.value("default");
  ValueType common = choices.empty() ? result.kind : choices.front().kind;
  for (const Value& choice : choices) common = common_type(common, choice.kind);
  result = cast(common_type(common, result.kind).type, result);
  for (std::size_t at = choices.size(); at-- > 0;) result = where(conditions[at], choices[at], result);
  return result;
}

// log(base ** a + base ** b), where log_of_base is the natural logarithm of the base.
Value log_of_sum(const Value& first, const Value& second, double log_of_base) {
  const ValueType common = common_type(first.kind, second.kind);
  const Value a = as_inexact(common.weak ? first : cast(common.type, first));
  const Value gap = where(equal(a, second), weak_integer(0), magnitude(a - second));
  return apply(Maximum, a, second) + apply(Log1p, apply(Exp, -gap * log_of_base)) / log_of_base;
}

struct FloatLimits {
  double epsilon, smallest_normal, largest;
};

FloatLimits limits_of(Type type) {
  switch (part_type(type)) {
    case Type::F16: return {0x1p-10, 0x1p-14, 65504};
    case Type::BF16: return {0x1p-7, 0x1p-126, 0x1.FEp127};
    case Type::F32: return {0x1p-23, 0x1p-126, 0x1.FFFFFEp127};
    case Type::F64: return {0x1p-52, 0x1p-1022, std::numeric_limits<double>::max()};
    default: fail({}, "finfo takes a float type, not {}; iinfo takes integers", name_of(type));
  }
}

Value without_nans(const Call& call) {
  return by_parts(call.value("x"), [&](const Value& x) {
    if (!is_float(x.type())) return x;
    const double largest = limits_of(x.type()).largest;
    const auto instead = [&](const char* name, double otherwise) {
      return cast(x.type(), call.given(name) ? call.value(name) : weak_real(otherwise));
    };
    const Value finite =
        where(is_infinite(x), where(x > 0, instead("posinf", largest), instead("neginf", -largest)), x);
    return where(is_nan(x), instead("nan", 0), finite);
  });
}

Value mantissa_and_exponent(const Value& given) {
  const Value x = as_inexact(given);
  const Value exponent = where(apply(IsFinite, x) & truth(x), apply(Logb, x) + 1, weak_integer(0));
  return tuple_value({apply(Ldexp, x, -exponent), cast(Type::I32, exponent)});
}

Value bits_set(const Value& x) {
  if (is_float(part_type(x.type()))) fail({}, "bitwise_count takes integers, not {}", name_of(x.type()));
  const auto bits = [](std::uint64_t pattern) { return known_value(Number::weak_integer(pattern)); };
  const auto down = [](const Value& value, int places) { return apply(ShiftRight, value, weak_integer(places)); };
  Value count = cast(Type::U64, is_unsigned(x.type()) ? x : magnitude(cast(Type::I64, x)));
  count = count - (down(count, 1) & bits(0x5555555555555555U));
  count = (count & bits(0x3333333333333333U)) + (down(count, 2) & bits(0x3333333333333333U));
  return cast(Type::U8, down(((count + down(count, 4)) & bits(0x0F0F0F0F0F0F0F0FU)) * bits(0x0101010101010101U), 56));
}

void add_arithmetic(Family& family) {
  add_operations(family, {{"add", Add},
                          {"subtract", Subtract},
                          {"multiply", Multiply},
                          {"divide|true_divide", Divide},
                          {"floor_divide", FloorDivide},
                          {"mod|remainder", Modulo},
                          {"power|pow", Power},
                          {"negative", Negate},
                          {"abs|absolute", Abs},
                          {"sign", Sign},
                          {"copysign", Copysign},
                          {"minimum", Minimum},
                          {"maximum", Maximum},
                          {"floor", Floor},
                          {"ceil", Ceil},
                          {"nextafter", Nextafter}});
  binary(family, "fmod", [](const Value& a, const Value& b) { return apply_typed(Fmod, a, b); });
  binary(family, "divmod", [](const Value& a, const Value& b) {
    return tuple_value({apply(FloorDivide, a, b), apply(Modulo, a, b)});
  });
  binary(family, "gcd", [](const Value& a, const Value& b) { return apply_typed(Gcd, a, b); });
  binary(family, "lcm",
         [](const Value& a, const Value& b) { return magnitude(apply(FloorDivide, a, apply_typed(Gcd, a, b)) * b); });
  binary(family, "float_power", [](const Value& a, const Value& b) {
    const Type type = a.parts || b.parts ? Type::C128 : Type::F64;
    return apply(Power, cast(type, a), b.known ? b : cast(type, b));
  });
  binary(family, "fmin", [](const Value& a, const Value& b) { return where((a <= b) | is_nan(b), a, b); });
  binary(family, "fmax", [](const Value& a, const Value& b) { return where((a >= b) | is_nan(b), a, b); });
  binary(family, "heaviside", [](const Value& x, const Value& at_zero) {
    return as_inexact(where(is_zero(x), at_zero, apply(Maximum, apply(Sign, x), weak_integer(0))));
  });
  binary(family, "ldexp", [](const Value& x, const Value& exponent) {
    const Value mantissa = as_inexact(x);
    return apply(Ldexp, mantissa, exponent.kind.weak ? exponent : cast(mantissa.type(), exponent));
  });
  unary(family, "positive", [](const Value& x) { return x; });
  unary(family, "square", [](const Value& x) { return apply(Power, as_number(x), weak_integer(2)); });
  unary(family, "reciprocal", [](const Value& x) { return apply(Power, x, weak_integer(-1)); });
  unary(family, "fabs", [](const Value& x) { return magnitude(as_inexact(x)); });
  unary(family, "rint", [](const Value& x) { return apply(Round, as_inexact(x)); });
  unary(family, "trunc|fix", truncated);
  unary(family, "modf", [](const Value& given) {
    const Value x = as_inexact(given);
    return tuple_value({apply(Copysign, where(is_infinite(x), weak_integer(0), x - truncated(x)), x), truncated(x)});
  });
  unary(family, "frexp", mantissa_and_exponent);
  unary(family, "spacing", [](const Value& given) {
    const Value x = as_inexact(given);
    return apply(Nextafter, x, apply(Copysign, weak_real(kInfinity), x + 0)) - x;
  });
  family.add("round|around(a, decimals=0)", kVarying, rounded);
  family.add("clip(a, a_min=None, a_max=None, *, min=None, max=None)", kVarying, clipped);
  family.add("nan_to_num(x, *, nan=0.0, posinf=None, neginf=None)", kVarying, without_nans);
}

void add_mathematics(Family& family) {
  add_operations(family, {{"sqrt", Sqrt},
                          {"rsqrt", Rsqrt},
                          {"cbrt", Cbrt},
                          {"hypot", Hypot},
                          {"exp", Exp},
                          {"exp2", Exp2},
                          {"expm1", Expm1},
                          {"log", Log},
                          {"log2", Log2},
                          {"log10", Log10},
                          {"log1p", Log1p},
                          {"sin", Sin},
                          {"cos", Cos},
                          {"tan", Tan},
                          {"arcsin|asin", Arcsin},
                          {"arccos|acos", Arccos},
                          {"arctan|atan", Arctan},
                          {"arctan2|atan2", Arctan2},
                          {"sinh", Sinh},
                          {"cosh", Cosh},
                          {"tanh", Tanh},
                          {"arcsinh|asinh", Arcsinh},
                          {"arccosh|acosh", Arccosh},
                          {"arctanh|atanh", Arctanh},
                          {"erf", Erf},
                          {"erfc", Erfc}});
  binary(family, "logaddexp", [](const Value& a, const Value& b) { return log_of_sum(a, b, 1); });
  binary(family, "logaddexp2", [](const Value& a, const Value& b) { return log_of_sum(a, b, std::numbers::ln2); });
  unary(family, "deg2rad|radians", [](const Value& x) { return as_inexact(x) * (pi / 180); });
  unary(family, "rad2deg|degrees", [](const Value& x) { return as_inexact(x) * (180 / pi); });
  unary(family, "sinc",
        [](const Value& x) { return where(is_zero(x), weak_integer(1), apply(Sin, pi * x) / (pi * x)); });
}

void add_logic(Family& family) {
  add_operations(family, {{"equal", Equal},
                          {"not_equal", NotEqual},
                          {"less", Less},
                          {"less_equal", LessEqual},
                          {"isnan", IsNan},
                          {"isfinite", IsFinite},
                          {"bitwise_and", BitAnd},
                          {"bitwise_or", BitOr},
                          {"bitwise_xor", BitXor},
                          {"invert|bitwise_not|bitwise_invert", Invert},
                          {"left_shift|bitwise_left_shift", ShiftLeft},
                          {"right_shift|bitwise_right_shift", ShiftRight}});
  unary(family, "bitwise_count", bits_set);
  binary(family, "greater", [](const Value& a, const Value& b) { return a > b; });
  binary(family, "greater_equal", [](const Value& a, const Value& b) { return a >= b; });
  binary(family, "logical_and", [](const Value& a, const Value& b) { return truth(a) & truth(b); });
  binary(family, "logical_or", [](const Value& a, const Value& b) { return truth(a) | truth(b); });
  binary(family, "logical_xor", [](const Value& a, const Value& b) { return apply(NotEqual, truth(a), truth(b)); });
  unary(family, "logical_not", is_zero);
  unary(family, "isinf", is_infinite);
  unary(family, "isposinf", [](const Value& x) { return is_infinite(x) & (x > 0); });
  unary(family, "isneginf", [](const Value& x) { return is_infinite(x) & (x < 0); });
  unary(family, "signbit", [](const Value& x) { return apply(Copysign, weak_integer(1), as_inexact(x)) < 0; });
  family.add("where(condition, x=None, y=None)", kVarying, chosen);
  family.add("select(condlist, choicelist, default=0)", kVarying, selected);
}

Value converted(Type type, const Value& x) {
  // Python's float and int keep a number weak.
  if (x.kind == ValueType{type, true}) return x;
  return x.kind.weak && type == Type::F64 && !x.parts ? as_inexact(x) : as_type(type, x);
}

void add_types(Family& family) {
  for (const Type type : kAllTypes) {
    const std::string names =
        type == Type::Bool ? "bool|bool_" : fmt::format("{}|{}", name_of(type), numpy_name_of(type));
    unary(family, names, [type](const Value& x) { return as_type(type, x); });
  }
  unary(family, "int", [](const Value& x) { return converted(Type::I64, x); });
  unary(family, "float", [](const Value& x) { return converted(Type::F64, x); });
  family.add("astype(x, dtype, *, copy=True)", kVarying,
             [](const Call& call) { return as_type(call.type("dtype"), call.value("x")); });
  family.add("complex(real, imag=0)", kVarying, [](const Call& call) {
    const Value real = call.value("real");
    return real.parts && !call.given_by_position("imag") ? real : complex_value(real, call.value("imag"));
  });
  family.add("real(val)", kVaryingView, [](const Call& call) { return real_part(call.value("val")); });
  family.add("imag(val)", kVaryingView, [](const Call& call) { return imaginary_part(call.value("val")); });
  unary(family, "conj|conjugate", [](const Value& z) { return conjugate(as_number(z)); });
  unary(family, "isreal", [](const Value& z) { return is_zero(imaginary_part(z)); });
  unary(family, "iscomplex", [](const Value& z) { return truth(imaginary_part(z)); });
  family.add("angle(z, deg=False)", kVarying, [](const Call& call) {
    const Value z = call.value("z");
    const Value angle = apply(Arctan2, z.parts ? imaginary_part(z) : weak_integer(0), real_part(z));
    return call.flag("deg") ? angle * (180 / pi) : angle;
  });
}

void add_limits(Family& family) {
  const auto of_floats = [&](const std::string& names, double FloatLimits::*field, double sign) {
    family.add(names + "(dtype)", [field, sign](const Call& call) {
      const Type type = call.type("dtype").value_or(Type::F64);
      return cast(part_type(type), weak_real(sign * limits_of(type).*field));
    });
  };
  of_floats("finfo.eps", &FloatLimits::epsilon, 1);
  of_floats("finfo.tiny|finfo.smallest_normal", &FloatLimits::smallest_normal, 1);
  of_floats("finfo.max", &FloatLimits::largest, 1);
  of_floats("finfo.min", &FloatLimits::largest, -1);
  for (const double end : {kInfinity, -kInfinity}) {
    family.add(end > 0 ? "iinfo.max(dtype)" : "iinfo.min(dtype)", [end](const Call& call) {
      const Type type = call.type("dtype").value_or(Type::I64);
      if (!is_integer(type)) fail({}, "iinfo takes an integer type, not {}; finfo takes floats", name_of(type));
      return known_value(Number::of(Scalar::of(end).to(type)).weakened());
    });
  }
}

const RegisterFunctions kLimits("limits of types", add_limits);
const RegisterFunctions kArithmetic("element-wise: arithmetic", add_arithmetic);
const RegisterFunctions kMathematics("element-wise: mathematics", add_mathematics);
const RegisterFunctions kLogic("element-wise: logic", add_logic);
const RegisterFunctions kTypes("element-wise: types and complex numbers", add_types);

}  // namespace
}  // namespace mudarun
