#include "measure/statistics.h"

#include <algorithm>
#include <cmath>

namespace mudarun {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

}  // namespace

Statistics summarize(std::vector<double> samples_us) {
  if (samples_us.empty()) return {};
  std::sort(samples_us.begin(), samples_us.end());
  const double median = quantile(samples_us, 0.5);
  const double spread = quantile(samples_us, 0.75) - quantile(samples_us, 0.25);
  return {std::ssize(samples_us), median, samples_us.front(), quantile(samples_us, 0.95),
          median > 0 ? spread / median : 0};
}

Comparison compare(const Statistics& now, const Statistics& baseline, double threshold) {
  const double change = now.median_us / baseline.median_us - 1;
  return {baseline.median_us, change, change > std::max({threshold, now.noise, baseline.noise})};
}

bool tell_apart(const Statistics& first, const Statistics& second) {
  // The notches of a box plot, which hold the true median about 19 times in 20.
  const auto notch = [](const Statistics& each) {
    return 1.58 * each.noise * each.median_us / std::sqrt(static_cast<double>(each.samples));
  };
  return std::abs(first.median_us - second.median_us) > notch(first) + notch(second);
}

std::optional<std::int64_t> launches_to_pay_off(double extra_build_us, double saved_us) {
  constexpr double kNever = 1e15;
  if (saved_us <= 0 || extra_build_us / saved_us > kNever) return std::nullopt;
  return static_cast<std::int64_t>(std::max(std::ceil(extra_build_us / saved_us), 1.0));
}

}  // namespace mudarun
