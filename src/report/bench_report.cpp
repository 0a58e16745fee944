#include "report/bench_report.h"

#include <cstdlib>

#include "base/text.h"
#include "report/table.h"

namespace mudarun {
namespace {

std::string range_text(const std::string& low, const std::string& high) { return low == high ? low : low + "-" + high; }

// Registers and occupancy, from the least to the most among its kernels.
std::pair<std::string, std::string> kernel_cells(const BenchResult& result) {
  if (result.kernels.empty() || result.point.empty()) return {};
  const auto registers = std::ranges::minmax(result.kernels, {}, &KernelUse::registers);
  const auto occupancy = std::ranges::minmax(result.kernels, {}, &KernelUse::occupancy);
  return {range_text(std::to_string(registers.min.registers), std::to_string(registers.max.registers)),
          range_text(fmt::format("{:.0f}%", 100 * occupancy.min.occupancy),
                     fmt::format("{:.0f}%", 100 * occupancy.max.occupancy))};
}

std::string pay_off_cell(const BenchResult& result) {
  if (!result.speedup) return {};
  if (result.ties_with_stream) return "within noise";
  return result.pays_off_after ? counted(*result.pays_off_after, "launch") : "never";
}

std::string note_cell(const BenchResult& result) {
  if (!result.complaints.empty()) return "WRONG RESULT";
  return result.comparison && result.comparison->slower ? "SLOWER" : "";
}

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
std::string csv_text(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csv_value(const std::string& text) {
  char* end = nullptr;
  static_cast<void>(std::strtod(text.c_str(), &end));
  return *end == '\0' ? text : csv_text(text);
}

}  // namespace

std::string bench_text(const BenchReport& report) {
  const bool on_gpu = report.device != "cpu";
  Table table({{"graph", true},
               {"params", true},
               {"mode", true},
               {"samples"},
               {"median"},
               {"min"},
               {"p95"},
               {"noise"},
               {"GPU"},
               {"submit"},
               {"build"},
               {"speed-up"},
               {"pays off after"},
               {"registers"},
               {"occupancy"},
               {"baseline"},
               {"change"},
               {"", true}});
  for (const BenchResult& result : report.results) {
    const Statistics& wall = result.timing.wall;
    const auto [registers, occupancy] = kernel_cells(result);
    table.add({result.graph, format_point(result.point), std::string(name_of(result.mode)),
               std::to_string(wall.samples), format_time(wall.median_us), format_time(wall.min_us),
               format_time(wall.p95_us), format_share(wall.noise), on_gpu ? format_time(result.timing.gpu_us) : "",
               on_gpu ? format_time(result.timing.submit_us) : "", format_time(1e3 * result.build_ms),
               result.speedup ? fmt::format("{:.2f}x", *result.speedup) : "", pay_off_cell(result), registers,
               occupancy, result.comparison ? format_time(result.comparison->baseline_us) : "",
               result.comparison ? fmt::format("{:+.1f}%", 100 * result.comparison->change) : "", note_cell(result)});
  }
  std::string text = fmt::format("{} ({}), time for a launch{}{}\n{}", report.device_name, report.device,
                                 report.batch > 1 ? fmt::format(" in batches of {}", report.batch) : "",
                                 report.cold ? ", from a cold cache" : "", table.text());
  for (const SkippedPoint& skipped : report.skipped)
    text += fmt::format("skipped {}: {}\n", format_point(skipped.point), skipped.reason);
  for (const BenchResult* winner : report.winners()) {
    if (winner->point.empty()) continue;
    text += fmt::format("winner for {}: {} in {} mode, {}\n", winner->graph, format_point(winner->point),
                        name_of(winner->mode), format_time(winner->timing.wall.median_us));
  }
  return text;
}

std::string bench_csv(const BenchReport& report) {
  std::string text = "graph,";
  for (const Setting& setting : report.results.front().point) text += csv_text(setting.name) + ",";
  text += "mode,samples,median_us,min_us,p95_us,noise,gpu_us,submit_us,build_ms,ok\n";
  for (const BenchResult& result : report.results) {
    text += csv_text(result.graph) + ",";
    for (const Setting& setting : result.point) text += csv_value(setting.value) + ",";
    const Statistics& wall = result.timing.wall;
    text += fmt::format("{},{},{:.3f},{:.3f},{:.3f},{:.4f},{:.3f},{:.3f},{:.3f},{}\n", name_of(result.mode),
                        wall.samples, wall.median_us, wall.min_us, wall.p95_us, wall.noise, result.timing.gpu_us,
                        result.timing.submit_us, result.build_ms,
                        !result.ok()          ? ""
                        : result.ok() == true ? "true"
                                              : "false");
  }
  return text;
}

}  // namespace mudarun
