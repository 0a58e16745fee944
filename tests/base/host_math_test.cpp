#include "base/host_math.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace mudarun::math {
namespace {

// In units of the last place, over numbers of every size and both signs. It is infinite for a wrong NaN, infinity or
// sign of zero.
double worst_error(f32 (*ours)(f32), f64 (*exact)(f64)) {
  using Limits = std::numeric_limits<f32>;
  double worst = 0;
  const auto compare = [&](f32 a) {
    const f32 found = ours(a);
    const f64 wanted = exact(a);
    if (std::isnan(wanted) ? std::isnan(found) : found == f32(wanted) && std::signbit(found) == std::signbit(wanted))
      return;
    const int exponent = std::max(std::ilogb(wanted), Limits::min_exponent - 1) - (Limits::digits - 1);
    const double error = std::abs(found - wanted) / std::ldexp(1.0, std::min(exponent, 200));
    worst = error > 0 ? std::max(worst, error) : INFINITY;
  };
  std::mt19937_64 random(1);
  for (int draw = 0; draw < 30'000; ++draw) {
    const f32 fraction = std::uniform_real_distribution<f32>(-1, 1)(random);
    compare(3 * fraction);
    compare(Limits::max_exponent * fraction);
    compare(std::ldexp(fraction, draw % (2 * Limits::max_exponent + 40) - Limits::max_exponent - 40));
  }
  for (const f32 a :
       {f32(0), -f32(0), f32(1), Limits::denorm_min(), Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()})
    compare(a);
  return worst;
}

TEST_CASE("the_hosts_own_functions_are_as_accurate_as_they_say") {
  CHECK(worst_error(op_exp, std::exp) < 1.1);
  CHECK(worst_error(op_erf, std::erf) < 2);
  CHECK(worst_error(op_tanh, std::tanh) < 2.5);
  CHECK(worst_error(op_log, std::log) < 0.501);
}

}  // namespace
}  // namespace mudarun::math
