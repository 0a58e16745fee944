#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace mudarun {

struct Statistics {
  std::int64_t samples = 0;
  double median_us = 0;
  double min_us = 0;
  double p95_us = 0;
  double noise = 0;  // the interquartile range over the median
};

// Quantiles are interpolated, as NumPy's are. All zeros for no samples.
Statistics summarize(std::vector<double> samples_us);

struct Comparison {
  double baseline_us = 0;
  double change = 0;    // 0.1 for a median that is 10% longer
  bool slower = false;  // by more than the threshold, and more than the noise of either side
};

Comparison compare(const Statistics& now, const Statistics& baseline, double threshold);

// Whether the medians are further apart than sampling alone would put them.
bool tell_apart(const Statistics& first, const Statistics& second);

// How many launches it takes to win back a longer build. Nothing if they never do.
std::optional<std::int64_t> launches_to_pay_off(double extra_build_us, double saved_us);

}  // namespace mudarun
