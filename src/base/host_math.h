// Functions of f32 for the host, in plain arithmetic. The compiler can vectorise these, which it cannot do with the C
// library's, and a vector's lanes still get the bits that a single value does. In units of the last place, `exp` is
// within 1.1, `erf` 2 and `tanh` 2.5. `log` is worked in f64 and is within 0.501, since people round its quotients to
// integers. The evaluator includes this file, and generated host code starts with its text.
#ifndef MUDARUN_HOST_MATH_H
#define MUDARUN_HOST_MATH_H

#ifndef MUDARUN_SCALAR_MATH_H
#include "base/scalar_math.h"
#endif

namespace mudarun::math {

inline constexpr f64 kLn2 = 0.6931471805599453;

// e to some power, as 2^whole * (1 + excess).
struct Exponential {
  i32 whole;
  f32 excess;
};

[[gnu::always_inline]] inline Exponential exponential_of(f32 x) {
  // The addition rounds to a whole number, and leaves that in the low bits.
  constexpr f32 kShift = 0x1.8p23F;
  const f32 shifted = x * f32(1 / kLn2) + kShift;
  // The head is short enough for its multiples to be exact.
  constexpr f32 kHead = 0.693359375F;
  const f32 r = (x - (shifted - kShift) * kHead) - (shifted - kShift) * f32(kLn2 - kHead);
  const f32 r2 = r * r;
  const f32 tail = (1.F / 24 + r * (1.F / 120)) + r2 * (1.F / 720 + r * (1.F / 5040));
  return {i32(bits_as<u32>(shifted) - bits_as<u32>(kShift)), r + r2 * ((0.5F + r * (1.F / 6)) + r2 * tail)};
}

[[gnu::always_inline]] inline f32 power_of_two(i32 exponent) { return bits_as<f32>((u32(exponent) + 127) << 23U); }

[[gnu::always_inline]] inline f32 op_exp(f32 a) {
  // Beyond the bounds, f32 has only 0 and infinity. Near them the power of two is no normal number, but its halves are.
  const Exponential e = exponential_of(a < -110 ? -110 : a > 90 ? 90 : a);
  const i32 half = e.whole >> 1;
  return (1 + e.excess) * power_of_two(half) * power_of_two(e.whole - half);
}

[[gnu::always_inline]] inline f32 op_tanh(f32 a) {
  const Exponential e = exponential_of(fabs(a) > 10 ? 20 : 2 * fabs(a));
  const f32 less_one = power_of_two(e.whole) * e.excess + (power_of_two(e.whole) - 1);
  return copysign(less_one / (less_one + 2), a);
}

[[gnu::always_inline]] inline f32 op_erf(f32 a) {
  return erf_from(a, op_exp(log2_of_erfc(fabs(a) > 5 ? 5 : a) * f32(kLn2)));
}

// With `a` as 2^exponent * (1 + s) / (1 - s), where s is within 0.18 of 0.
[[gnu::always_inline]] inline f32 op_log(f32 a) {
  constexpr u32 kRootOfHalf = 0x3F3504F3;
  const bool is_subnormal = a < 0x1p-126F;
  const u32 bits = bits_as<u32>(is_subnormal ? a * 0x1p23F : a) - kRootOfHalf;
  const f64 exponent = (i32(bits) >> 23) - (is_subnormal ? 23 : 0);
  const f64 fraction = bits_as<f32>((bits & 0x7FFFFFU) + kRootOfHalf);
  const f64 s = (fraction - 1) / (fraction + 1);
  const f64 s2 = s * s;
  const f64 s4 = s2 * s2;
  const f64 series = (2 + s2 * (2. / 3)) + s4 * ((2. / 5 + s2 * (2. / 7)) + s4 * (2. / 9 + s2 * (2. / 11)));
  const f32 unusual = a == 0 ? -INFINITY : a < 0 ? NAN : a;
  return a > 0 && a < INFINITY ? f32(exponent * kLn2 + s * series) : unusual;
}

}  // namespace mudarun::math

#endif
