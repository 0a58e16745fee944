#include <charconv>
#include <cmath>

#include "report/bench_report.h"
#include "report/table.h"

namespace mudarun {
namespace {

constexpr double kWidth = 560;   // of the area that holds the data
constexpr double kHeight = 320;  // likewise, for lines
constexpr double kTop = 50;
constexpr double kRow = 24;
constexpr double kLetter = 7.5;
// Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::array kColours = {"#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000"};

std::string label(double x, double y, std::string_view anchor, const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    const char shown = static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    escaped += shown == '&' ? "&amp;" : shown == '<' ? "&lt;" : shown == '>' ? "&gt;" : std::string(1, shown);
  }
  return fmt::format("<text x='{:.1f}' y='{:.1f}' dy='4' text-anchor='{}'>{}</text>\n", x, y, anchor, escaped);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour, int width) {
  return fmt::format("<line x1='{:.1f}' y1='{:.1f}' x2='{:.1f}' y2='{:.1f}' stroke='{}' stroke-width='{}'/>\n", x1, y1,
                     x2, y2, colour, width);
}

// Once the colours run out they come round again, with another pattern.
std::string series_line(double x1, double y1, double x2, double y2, std::size_t series) {
  constexpr std::array kDashes = {"none", "7 4", "2 3", "9 3 2 3"};
  return fmt::format("<g stroke-dasharray='{}'>{}</g>\n", kDashes[series / kColours.size() % kDashes.size()],
                     line(x1, y1, x2, y2, kColours[series % kColours.size()], 2));
}

std::string dot(double x, double y, std::string_view colour, bool hollow) {
  return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5' stroke='{}' fill='{}'/>\n", x, y, colour,
                     hollow ? "white" : colour);
}

std::string picture(const BenchReport& report, double width, double height, const std::string& body) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 {0:.0f} {1:.0f}' "
      "font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n{2}{3}</svg>\n",
      width, height, label(width / 2, 20, "middle", "Median time for a launch on " + report.device_name), body);
}

double width_of(const std::vector<std::string>& names) {
  return kLetter * static_cast<double>(std::ranges::max(names, {}, &std::string::size).size());
}

// Its place in the list, to which it is added if it is new.
std::size_t place_in(std::vector<std::string>& list, const std::string& item) {
  const std::size_t place = std::find(list.begin(), list.end(), item) - list.begin();
  if (place == list.size()) list.push_back(item);
  return place;
}

double median_of(const BenchResult& result) { return std::max(result.timing.wall.median_us, 1e-3); }

std::string bars(const BenchReport& report) {
  std::vector<std::string> names;
  double longest = 0;
  for (const BenchResult& result : report.results) {
    names.push_back(fmt::format("{}, {}", result.graph, name_of(result.mode)));
    longest = std::max(longest, median_of(result));
  }
  const double left = width_of(names) + 20;
  std::string body;
  for (std::size_t row = 0; row < names.size(); ++row) {
    const BenchResult& result = report.results[row];
    const double y = kTop + kRow * static_cast<double>(row);
    const double end = left + kWidth * median_of(result) / longest;
    body += label(left - 8, y, "end", names[row]) +
            line(left, y, end, y, kColours[static_cast<std::size_t>(result.mode)], 18) +
            label(end + 6, y, "start", format_time(result.timing.wall.median_us));
  }
  return picture(report, left + kWidth + 90, kTop + kRow * static_cast<double>(names.size()), body);
}

// From zero in round steps, or in powers of ten where times differ widely.
struct TimeAxis {
  TimeAxis(double least, double most) : logarithmic(most > 20 * least) {
    const double decade = std::pow(10, std::floor(std::log10(logarithmic ? least : most)));
    const double step = most / decade > 5 ? decade : most / decade > 2 ? decade / 2 : decade / 5;
    ticks = {logarithmic ? decade : 0};
    while (ticks.back() < most) ticks.push_back(logarithmic ? ticks.back() * 10 : ticks.back() + step);
  }

  double y_of(double time) const {
    const double share =
        logarithmic ? std::log(time / ticks.front()) / std::log(ticks.back() / ticks.front()) : time / ticks.back();
    return kTop + kHeight * (1 - share);
  }

  bool logarithmic;
  std::vector<double> ticks;
};

// By the first swept param, if its values are numbers.
std::vector<BenchResult> left_to_right(std::vector<BenchResult> results) {
  const auto number_of = [](const BenchResult& result) {
    const std::string& text = result.point.front().value;
    double number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return std::isnan(number) ? 0 : number;
  };
  std::ranges::stable_sort(results, {}, number_of);
  return results;
}

// The first swept param runs along the bottom. A wrong result is a hollow point, on no line.
std::string lines(const BenchReport& report) {
  constexpr double kLeft = 90;
  const auto extremes = std::ranges::minmax(report.results, {}, median_of);
  const TimeAxis axis(median_of(extremes.min), median_of(extremes.max));
  std::vector<std::string> values;
  const std::vector<BenchResult> results = left_to_right(report.results);
  for (const BenchResult& result : results) place_in(values, result.point.front().value);
  const auto x_of = [&](const std::string& value) {
    return kLeft + kWidth * (static_cast<double>(place_in(values, value)) + 0.5) / static_cast<double>(values.size());
  };
  std::string body = label(kLeft + kWidth / 2, kTop + kHeight + 40, "middle", report.results[0].point[0].name);
  for (const double tick : axis.ticks) {
    body += line(kLeft, axis.y_of(tick), kLeft + kWidth, axis.y_of(tick), "#dddddd", 1) +
            label(kLeft - 8, axis.y_of(tick), "end", tick == 0 ? "0" : format_time(tick));
  }
  const auto every = static_cast<std::size_t>(width_of(values) * static_cast<double>(values.size()) / kWidth) + 1;
  for (std::size_t at = 0; at < values.size(); at += every)
    body += label(x_of(values[at]), kTop + kHeight + 16, "middle", values[at]);
  std::vector<std::string> names;
  std::map<std::size_t, std::pair<double, double>> ends;
  for (const BenchResult& result : results) {
    const std::string others = format_point({result.point.begin() + 1, result.point.end()});
    const std::size_t series = place_in(names, fmt::format("{}, {} {}", result.graph, name_of(result.mode), others));
    const double x = x_of(result.point.front().value);
    const double y = axis.y_of(median_of(result));
    body += dot(x, y, kColours[series % kColours.size()], !result.complaints.empty());
    if (!result.complaints.empty()) continue;
    if (ends.contains(series)) body += series_line(ends[series].first, ends[series].second, x, y, series);
    ends[series] = {x, y};
  }
  const double legend = kLeft + kWidth + 20;
  const std::size_t series_count = names.size();
  if (std::ranges::any_of(results, [](const BenchResult& result) { return !result.complaints.empty(); }))
    names.emplace_back("wrong result");
  for (std::size_t row = 0; row < names.size(); ++row) {
    const double y = kTop + kRow * static_cast<double>(row);
    body += row < series_count ? series_line(legend, y, legend + 30, y, row) : dot(legend + 15, y, "black", true);
    body += label(legend + 36, y, "start", names[row]);
  }
  return picture(report, legend + 46 + width_of(names),
                 kTop + std::max(kHeight + 60, kRow * static_cast<double>(names.size())), body);
}

}  // namespace

std::string bench_plot(const BenchReport& report) {
  return report.results.front().point.empty() ? bars(report) : lines(report);
}

}  // namespace mudarun
