#pragma once

#include "plan/launch_plan.h"

namespace mudarun {

// A plan, with memory for its buffers and values for its arguments.
struct BoundPlan {
  std::shared_ptr<const LaunchPlan> plan;
  std::vector<std::byte*> addresses;
  std::vector<Scalar> arguments;
};

// The ids of the steps that an update from one to the other must change. Nothing if their structure differs, or CUDA
// could not make the change in place.
std::optional<std::vector<std::size_t>> changed_steps(const BoundPlan& before, const BoundPlan& after);

}  // namespace mudarun
