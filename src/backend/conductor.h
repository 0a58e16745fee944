#pragma once

#include <functional>
#include <vector>

#include "plan/launch_plan.h"

namespace mudarun {

// Takes charge of a launch that goes step by step.
struct Conductor {
  // The places of a block's steps, in the order in which they are to run. It must respect their edges.
  std::function<std::vector<std::size_t>(const Block&)> order;
  // For each step that is no loop, branch or spawn. `run` queues it.
  std::function<void(const Step&, const std::function<void()>& run)> perform;
};

}  // namespace mudarun
