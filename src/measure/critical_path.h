#pragma once

#include <span>
#include <vector>

#include "plan/launch_plan.h"

namespace mudarun {

struct CriticalPath {
  double length_us = 0;
  std::vector<std::size_t> steps{};
};

// The longest chain of dependent steps, through loops, branches and spawned graphs. `step_us` has each step's time over
// all its runs, by its id.
CriticalPath critical_path(const LaunchPlan& plan, std::span<const double> step_us);

}  // namespace mudarun
