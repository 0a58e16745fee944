// The arithmetic of formulas. The host includes this file and every generated CUDA kernel starts with its text, so
// both give the same integers. It may include nothing under NVRTC.
#ifndef MUDARUN_SCALAR_MATH_H
#define MUDARUN_SCALAR_MATH_H

#ifdef __CUDACC__
#define MUDARUN_MATH __device__ __forceinline__
#else
#include <cmath>
#define MUDARUN_MATH inline
#endif

namespace mudarun::math {

#ifndef __CUDACC__
using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cbrt, std::ceil,
    std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2, std::expm1, std::fabs, std::floor,
    std::fma, std::fmod, std::hypot, std::ldexp, std::log, std::log10, std::log1p, std::log2, std::logb, std::nextafter,
    std::pow, std::rint, std::sin, std::sinh, std::sqrt, std::tan, std::tanh, std::trunc;
#endif

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;
// A 16-bit float is held as its bits, in an enum, since the host's compiler does not vectorise loops over structs.
enum class f16 : u16 {};
enum class bf16 : u16 {};

template <class A, class B>
inline constexpr bool kSame = false;
template <class A>
inline constexpr bool kSame<A, A> = true;
template <class T>
inline constexpr bool kFloat = kSame<T, f32> || kSame<T, f64>;
template <class T>
inline constexpr bool kHalf = kSame<T, f16> || kSame<T, bf16>;
template <class T>
inline constexpr bool kSigned = kSame<T, i8> || kSame<T, i16> || kSame<T, i32> || kSame<T, i64>;

template <class To, class From>
MUDARUN_MATH To bits_as(From from) {
  To to;
#ifdef __CUDACC__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

// The form in which a value's sums and products wrap instead of overflowing.
template <class T>
MUDARUN_MATH auto wrapping(T a) {
  if constexpr (kFloat<T>) {
    return a;
  } else if constexpr (sizeof(T) == 8) {
    return u64(a);
  } else {
    return u32(a);
  }
}

// Hides from CUDA's compiler how an integer was made, so that it cannot emit two instructions that ptxas gets wrong for
// the least value of a type: `neg.s16` does not wrap if it is widened, and `abs.s32` is converted to f32 as signed.
template <class T>
MUDARUN_MATH T opaque(T x) {
#ifdef __CUDACC__
  if constexpr (kSame<T, u32>) asm("" : "+r"(x));
  if constexpr (kSame<T, u64>) asm("" : "+l"(x));
#endif
  return x;
}

// A cast that keeps the arithmetic before it in 32 bits or more.
template <class To, class From>
MUDARUN_MATH To narrow(From x) {
  if constexpr (sizeof(To) < 4 && sizeof(From) >= 4) {
    return To(opaque(u32(x)));
  } else {
    return To(x);
  }
}

MUDARUN_MATH f32 widen(bf16 h) { return bits_as<f32>(u32(h) << 16U); }

MUDARUN_MATH f32 widen(f16 h) {
#ifdef __CUDACC__
  f32 x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(u16(h)));
  return x;
#else
  // A subnormal f16 is made by a subtraction, since processors are slow at subnormal operands.
  const u32 moved = ((u32(h) & 0x7FFFU) << 13U) + 0x38000000U;
  const f32 subnormal = bits_as<f32>(moved + 0x800000U) - 0x1p-14F;
  const f32 normal = bits_as<f32>(moved >= 0x47800000U ? moved + 0x38000000U : moved);
  return bits_as<f32>(bits_as<u32>(moved < 0x38800000U ? subnormal : normal) | (u32(h) & 0x8000U) << 16U);
#endif
}

MUDARUN_MATH bf16 to_bf16(f32 x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  u16 bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bf16(bits);
#else
  const u32 bits = bits_as<u32>(x);
  return bf16(u16(x != x ? 0x7FC0U : (bits + 0x7FFFU + (bits >> 16U & 1U)) >> 16U));
#endif
}

MUDARUN_MATH f16 to_f16(f32 x) {
#ifdef __CUDACC__
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return f16(bits);
#else
  const f32 size = fabs(x);
  const u32 bits = bits_as<u32>(size) - 0x38000000U;
  const u32 normal = size >= 65520.0F ? 0x7C00U : (bits + 0xFFFU + (bits >> 13U & 1U)) >> 13U;
  // The last place of 0.5 is the least subnormal f16, so the addition does the rounding.
  const u32 subnormal = bits_as<u32>(size + 0.5F) - bits_as<u32>(0.5F);
  const u32 sign = bits_as<u32>(x) >> 16U & 0x8000U;
  return f16(u16(x != x ? 0x7E00U : sign | (size < 0x1p-14F ? subnormal : normal)));
#endif
}

// Narrows so that a second rounding, to 16 bits, gives what one direct rounding would.
MUDARUN_MATH f32 round_to_odd(f64 x) {
  const f32 nearest = f32(x);
  if (f64(nearest) == x || x != x) return nearest;
  return bits_as<f32>((bits_as<u32>(nearest) - (fabs(f64(nearest)) > fabs(x) ? 1U : 0U)) | 1U);
}

// Float to integer truncates and saturates, and NaN gives 0.
template <class To, class From>
MUDARUN_MATH To convert(From x) {
  if constexpr (kSame<To, From>) {
    return x;
  } else if constexpr (kHalf<From>) {
    return convert<To>(widen(x));
  } else if constexpr (kHalf<To> && !kSame<From, f32>) {
    return convert<To>(round_to_odd(f64(x)));
  } else if constexpr (kSame<To, f16>) {
    return to_f16(x);
  } else if constexpr (kSame<To, bf16>) {
    return to_bf16(x);
  } else if constexpr (kSame<To, bool>) {
    return x != 0;
#ifdef __CUDACC__
  } else if constexpr (kSame<From, f32> && kSame<To, i32>) {
    return __float2int_rz(x);
#endif
  } else if constexpr (kFloat<From> && !kFloat<To>) {
    constexpr u64 kTop = ~u64(0) >> (64 - 8 * sizeof(To) + (kSigned<To> ? 1 : 0));
    constexpr To kLeast = kSigned<To> ? To(~kTop) : To(0);
    return x != x ? To(0) : x >= From(kTop) ? To(kTop) : x <= From(kLeast) ? kLeast : To(x);
  } else {
    return narrow<To>(x);
  }
}

#define MUDARUN_UNARY(name, result) \
  template <class T>                \
  MUDARUN_MATH auto name(T a) {     \
    return result;                  \
  }
#define MUDARUN_BINARY(name, result) \
  template <class T>                 \
  MUDARUN_MATH auto name(T a, T b) { \
    return result;                   \
  }

MUDARUN_BINARY(op_add, narrow<T>(wrapping(a) + wrapping(b)))
MUDARUN_BINARY(op_subtract, narrow<T>(wrapping(a) - wrapping(b)))
MUDARUN_BINARY(op_multiply, narrow<T>(wrapping(a) * wrapping(b)))
MUDARUN_BINARY(op_divide, a / b)
MUDARUN_BINARY(op_bit_and, T(wrapping(a) & wrapping(b)))
MUDARUN_BINARY(op_bit_or, T(wrapping(a) | wrapping(b)))
MUDARUN_BINARY(op_bit_xor, T(wrapping(a) ^ wrapping(b)))
MUDARUN_BINARY(op_shift_left, u64(b) < 8 * sizeof(T) ? T(wrapping(a) << u32(b)) : T(0))
MUDARUN_BINARY(op_shift_right, u64(b) < 8 * sizeof(T) ? T(a >> u32(b))
                               : kSigned<T>           ? T(a >> (8 * sizeof(T) - 1))
                                                      : T(0))
MUDARUN_BINARY(op_less, a < b)
MUDARUN_BINARY(op_less_equal, a <= b)
MUDARUN_BINARY(op_equal, a == b)
MUDARUN_BINARY(op_not_equal, a != b)
#ifdef __CUDACC__
MUDARUN_BINARY(op_minimum, a < b || a != a ? a : b)
MUDARUN_BINARY(op_maximum, a > b || a != a ? a : b)
#else
// GCC vectorises a chain of minima or maxima only if each tests for NaN apart from comparing. The values are CUDA's.
template <class T>
inline T nan_or(T a, T chosen) {
  return a != a ? a : chosen;
}
MUDARUN_BINARY(op_minimum, nan_or(a, a < b ? a : b))
MUDARUN_BINARY(op_maximum, nan_or(a, a > b ? a : b))
#endif
MUDARUN_BINARY(op_arctan2, atan2(a, b))
MUDARUN_BINARY(op_hypot, hypot(a, b))
MUDARUN_BINARY(op_copysign, copysign(a, b))
MUDARUN_BINARY(op_nextafter, nextafter(a, b))
MUDARUN_BINARY(op_ldexp, ldexp(a, convert<i32>(b)))
MUDARUN_UNARY(op_negate, T(opaque(-wrapping(a))))
MUDARUN_UNARY(op_invert, T(wrapping(a) ^ wrapping(T(-1))))
MUDARUN_UNARY(op_sign, a != a ? a : a > T(0) ? T(1) : a == T(0) ? T(0) : T(-1))
MUDARUN_UNARY(op_sqrt, sqrt(a))
MUDARUN_UNARY(op_exp, exp(a))
MUDARUN_UNARY(op_log, log(a))
MUDARUN_UNARY(op_log2, log2(a))
MUDARUN_UNARY(op_log1p, log1p(a))
MUDARUN_UNARY(op_sin, sin(a))
MUDARUN_UNARY(op_cos, cos(a))
MUDARUN_UNARY(op_tan, tan(a))
MUDARUN_UNARY(op_tanh, tanh(a))
MUDARUN_UNARY(op_erf, erf(a))
MUDARUN_UNARY(op_cbrt, cbrt(a))
MUDARUN_UNARY(op_exp2, exp2(a))
MUDARUN_UNARY(op_expm1, expm1(a))
MUDARUN_UNARY(op_log10, log10(a))
MUDARUN_UNARY(op_logb, logb(a))
MUDARUN_UNARY(op_arcsin, asin(a))
MUDARUN_UNARY(op_arccos, acos(a))
MUDARUN_UNARY(op_arctan, atan(a))
MUDARUN_UNARY(op_sinh, sinh(a))
MUDARUN_UNARY(op_cosh, cosh(a))
MUDARUN_UNARY(op_arcsinh, asinh(a))
MUDARUN_UNARY(op_arccosh, acosh(a))
MUDARUN_UNARY(op_arctanh, atanh(a))
MUDARUN_UNARY(op_erfc, erfc(a))
MUDARUN_UNARY(op_trunc, trunc(a))
MUDARUN_UNARY(op_floor, floor(a))
MUDARUN_UNARY(op_ceil, ceil(a))
MUDARUN_UNARY(op_round, rint(a))
MUDARUN_UNARY(op_isnan, a != a)
MUDARUN_UNARY(op_isfinite, a - a == T(0))

template <class T>
MUDARUN_MATH T op_abs(T a) {
  if constexpr (kFloat<T>) {
    return fabs(a);
  } else if constexpr (kSigned<T>) {
    return a < 0 ? op_negate(a) : a;
  } else {
    return a;
  }
}

template <class T>
MUDARUN_MATH T op_rsqrt(T a) {
#ifdef __CUDACC__
  return rsqrt(a);
#else
  return T(1) / sqrt(a);
#endif
}

// The remainder that has the sign of `a`.
template <class T>
MUDARUN_MATH T op_fmod(T a, T b) {
  if constexpr (kFloat<T>) {
    return fmod(a, b);
  } else {
    return b == 0 || (kSigned<T> && b == T(-1)) ? T(0) : T(a % b);
  }
}

template <class T>
MUDARUN_MATH T op_gcd(T a, T b) {
  while (b != 0) {
    const T rest = op_fmod(a, b);
    a = b;
    b = rest;
  }
  return op_abs(a);
}

template <class T>
MUDARUN_MATH T op_modulo(T a, T b) {
  if constexpr (kFloat<T>) {
    const T rest = fmod(a, b);
    return rest == 0 ? copysign(T(0), b) : (rest < 0) != (b < 0) ? rest + b : rest;
  } else if constexpr (kSigned<T>) {
    const T rest = b == 0 || b == -1 ? T(0) : T(a % b);
    return rest != 0 && (rest < 0) != (b < 0) ? T(rest + b) : rest;
  } else {
    return b == 0 ? T(0) : T(a % b);
  }
}

template <class T>
MUDARUN_MATH T op_floor_divide(T a, T b) {
  if constexpr (kFloat<T>) {
    if (b == 0) return a / b;
    const T rest = fmod(a, b);
    const T whole = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? T(1) : T(0));
    return whole == 0 ? copysign(T(0), a / b) : rint(whole);
  } else if constexpr (kSigned<T>) {
    if (b == 0 || b == -1) return op_multiply(a, b);
    return T(a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0));
  } else {
    return b == 0 ? T(0) : T(a / b);
  }
}

// An integer to a negative power is the truncated quotient.
template <class T>
MUDARUN_MATH T op_power(T a, T b) {
  if constexpr (kFloat<T>) {
    return pow(a, b);
  } else {
    if constexpr (kSigned<T>) {
      if (b < 0 && a != 1 && a != -1) return 0;
    }
    T result = 1;
    for (u64 left = u64(b); left != 0; left >>= 1U, a = op_multiply(a, a)) {
      if ((left & 1U) != 0) result = op_multiply(result, a);
    }
    return result;
  }
}

// The first two words of Philox 4x32-10, with the position as its counter and the seed as its key.
MUDARUN_MATH u64 philox(u64 seed, u64 position, u32 stream) {
  u32 c0 = u32(position);
  u32 c1 = u32(position >> 32U);
  u32 c2 = stream;
  u32 c3 = 0;
  for (u32 round = 0; round < 10; ++round) {
    const u64 low = u64(0xD2511F53U) * c0;
    const u64 high = u64(0xCD9E8D57U) * c2;
    c0 = u32(high >> 32U) ^ c1 ^ (u32(seed) + round * 0x9E3779B9U);
    c2 = u32(low >> 32U) ^ c3 ^ (u32(seed >> 32U) + round * 0xBB67AE85U);
    c1 = u32(high);
    c3 = u32(low);
  }
  return u64(c1) << 32U | c0;
}

template <class T>
MUDARUN_MATH f32 op_uniform(T seed, T position) {
  return f32(u32(philox(u64(seed), u64(position), 0)) >> 8U) * 0x1p-24F;
}

// c0 + x * (c1 + x * ...)
template <class... Higher>
MUDARUN_MATH f32 polynomial(f32 x, f32 lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return lowest;
  } else {
    return fma(polynomial(x, higher...), x, lowest);
  }
}

// erf of f32, given 2 to the power of log2_of_erfc(x). It is within two units in the last place, as CUDA's own is, in
// two thirds of the instructions: it evaluates a polynomial for each range, where CUDA's picks each coefficient.
MUDARUN_MATH f32 erf_from(f32 x, f32 erfc_from_one_on) {
  const f32 bend =
      polynomial(x * x, 0.128379121F, -0.37612319F, 0.112801135F, -0.0267092176F, 0.00491491612F, -0.000561997294F);
  return fabs(x) < 1 ? fma(bend, x, x) : copysign(1 - erfc_from_one_on, x);
}
// log2(1 - erf(|x|)), where |x| is at least 1.
MUDARUN_MATH f32 log2_of_erfc(f32 x) {
  return polynomial(fabs(x), -0.00385452295F, -1.61212265F, -0.94422847F, -0.127871662F, 0.0213201549F,
                    -0.00165968353F);
}

// The logarithm of (bits + 1) / 2^32, as that of 2^e * (1 + f) with f within 1/3 of 0.
MUDARUN_MATH f32 log_of_fraction(u32 bits) {
  const i32 rounded = bits_as<i32>(fma(f32(bits), 0x1p-32F, 0x1p-32F));
  const i32 exponent = (rounded - 0x3F2AAAAB) & ~0x7FFFFF;
  // Near 1 the rounded fraction has lost the digits that matter.
  const f32 f = exponent == 0 ? f32(~bits) * -0x1p-32F : bits_as<f32>(rounded - exponent) - 1;
  const f32 bend = polynomial(f, -0.499999851F, 0.333332717F, -0.250042051F, 0.200073227F, -0.164815798F, 0.140542179F,
                              -0.150494292F, 0.137565389F);
  return fma(f32(exponent), 0.693147181F * 0x1p-23F, fma(bend * f, f, f));
}

// The cosine of bits / 2^32 turns, as the sine of x quarter turns. Integers find x, so that it is exact near 0.
MUDARUN_MATH f32 cos_of_turns(u32 bits) {
  const f32 x = f32(i32(0x40000000U - (i32(bits) < 0 ? 0U - bits : bits))) * 0x1p-30F;
  return x * polynomial(x * x, 1.57079637F, -0.645963788F, 0.0796899199F, -0.00467415061F, 0.000151675122F);
}

// Box-Muller, within 4e-7 of the exact value in relative terms. It uses only operations that round correctly, so every
// device gives the same bits.
template <class T>
MUDARUN_MATH f32 op_normal(T seed, T position) {
  const u64 bits = philox(u64(seed), u64(position), 1);
  return sqrt(-2 * log_of_fraction(u32(bits))) * cos_of_turns(u32(bits >> 32U));
}

}  // namespace mudarun::math

#endif
