#pragma once

#include <string>

#include "measure/bench.h"

namespace mudarun {

std::string bench_text(const BenchReport& report);
std::string bench_csv(const BenchReport& report);
// An SVG: a bar for each result, or over a sweep a line for each graph and mode.
std::string bench_plot(const BenchReport& report);
std::string bench_json(const BenchReport& report);
// What bench_json wrote, as far as comparing needs it. Throws Status::BadInput.
BenchReport read_baseline(const std::string& path);

}  // namespace mudarun
