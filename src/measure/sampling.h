#pragma once

#include <chrono>
#include <span>

#include "measure/statistics.h"
#include "measure/trial.h"

namespace mudarun {

struct SamplingOptions {
  int batch = 1;                              // launches in a sample
  bool cold = false;                          // flush the cache before each
  std::chrono::duration<double> budget{1.0};  // for each launcher
};

// Of one launch.
struct Timing {
  Statistics wall;
  double gpu_us = 0;     // median time between events on either side of it
  double submit_us = 0;  // median time in the launch call
};

// Times the launchers in turns, so that drift hits all alike, until the noise is low or the budget ends. The trial must
// keep what they write.
std::vector<Timing> sample_launches(Trial& trial, std::span<const std::unique_ptr<Launcher>> launchers,
                                    const SamplingOptions& options, const ShowProgress& progress);

}  // namespace mudarun
