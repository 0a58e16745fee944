// How the host reduces values. The evaluator includes this file and generated host code starts with its text, so both
// combine values in one order and give the same bits.
#ifndef MUDARUN_RUNNING_TOTAL_H
#define MUDARUN_RUNNING_TOTAL_H

#include <type_traits>

#ifndef MUDARUN_SCALAR_MATH_H
#include "base/scalar_math.h"
#endif

namespace mudarun::math {

// As mudarun::Reducer.
enum Reducing { kSum, kMin, kMax, kProduct };

template <Reducing R, class T>
inline T combine(T a, T b) {
  return R == kSum ? op_add(a, b) : R == kMin ? op_minimum(a, b) : R == kMax ? op_maximum(a, b) : op_multiply(a, b);
}

// The total of floats is carried in f64.
template <class T>
using TotalOf = std::conditional_t<kFloat<T>, f64, T>;

template <Reducing R, class T>
[[gnu::always_inline]] inline void combine_each(T* partial, const T* values, i64 count) {
#pragma omp simd
  for (i64 lane = 0; lane < count; ++lane) partial[lane] = combine<R>(partial[lane], values[lane]);
}

// Adds values to a total, which `bits` holds as it lies in memory. Enough partial totals run side by side to keep a
// core's adders busy.
template <Reducing R, class T>
inline void add_to_total(const T* values, i64 count, u64& bits) {
  constexpr i64 kSide = 32;
  TotalOf<T> total{};
  __builtin_memcpy(&total, &bits, sizeof total);
  i64 at = 0;
  if (count >= kSide) {
    T partial[kSide];
    for (; at < kSide; ++at) partial[at] = values[at];
    for (; at + kSide <= count; at += kSide) combine_each<R>(partial, values + at, kSide);
    combine_each<R>(partial, partial + kSide / 2, kSide / 2);
    combine_each<R>(partial, partial + kSide / 4, kSide / 4);
    for (; at + kSide / 4 <= count; at += kSide / 4) combine_each<R>(partial, values + at, kSide / 4);
    combine_each<R>(partial, partial + kSide / 8, kSide / 8);
    for (i64 lane = 0; lane < kSide / 8; ++lane) total = combine<R, TotalOf<T>>(total, partial[lane]);
  }
  for (; at < count; ++at) total = combine<R, TotalOf<T>>(total, values[at]);
  __builtin_memcpy(&bits, &total, sizeof total);
}

}  // namespace mudarun::math

#endif
