#include "measure/statistics.h"

#include <doctest/doctest.h>

namespace mudarun {
namespace {

Statistics measured(double median_us, double noise) { return {.median_us = median_us, .noise = noise}; }

TEST_CASE("quantiles_are_interpolated_as_numpy_does") {
  const Statistics statistics = summarize({40, 10, 30, 20});
  CHECK(statistics.samples == 4);
  CHECK(statistics.min_us == 10);
  CHECK(statistics.median_us == 25);
  CHECK(statistics.p95_us == doctest::Approx(38.5));
  CHECK(statistics.noise == doctest::Approx((32.5 - 17.5) / 25));
}

TEST_CASE("an_outlier_moves_neither_the_median_nor_the_noise") {
  const Statistics statistics = summarize({10, 10, 10, 10, 1e6});
  CHECK(statistics.median_us == 10);
  CHECK(statistics.noise == 0);
}

TEST_CASE("too_few_samples_give_no_nan") {
  CHECK(summarize({}).samples == 0);
  CHECK(summarize({0, 0}).noise == 0);
  CHECK(summarize({7}).p95_us == 7);
}

TEST_CASE("a_slowdown_must_pass_the_threshold_and_the_noise") {
  CHECK(compare(measured(115, 0.01), measured(100, 0.01), 0.05).change == doctest::Approx(0.15));
  CHECK(compare(measured(115, 0.01), measured(100, 0.01), 0.05).slower);
  CHECK_FALSE(compare(measured(104, 0.01), measured(100, 0.01), 0.05).slower);
  CHECK_FALSE(compare(measured(115, 0.2), measured(100, 0.01), 0.05).slower);
  CHECK_FALSE(compare(measured(115, 0.01), measured(100, 0.2), 0.05).slower);
  CHECK_FALSE(compare(measured(50, 0), measured(100, 0), 0).slower);
}

TEST_CASE("more_samples_tell_closer_medians_apart") {
  CHECK_FALSE(
      tell_apart({.samples = 10, .median_us = 100, .noise = 0.1}, {.samples = 10, .median_us = 105, .noise = 0.1}));
  CHECK(
      tell_apart({.samples = 1000, .median_us = 100, .noise = 0.1}, {.samples = 1000, .median_us = 105, .noise = 0.1}));
}

TEST_CASE("a_graph_pays_off_once_its_savings_cover_its_build") {
  CHECK(launches_to_pay_off(1000, 300) == 4);
  CHECK(launches_to_pay_off(-50, 300) == 1);
  CHECK_FALSE(launches_to_pay_off(1000, 0).has_value());
  CHECK_FALSE(launches_to_pay_off(1000, -5).has_value());
}

}  // namespace
}  // namespace mudarun
