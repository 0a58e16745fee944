#pragma once

#include <vector>

#include "measure/difference.h"
#include "measure/trial.h"

namespace mudarun {

// Launches a stream-mode plan step by step, and finds the user's kernels that change what they do not declare. Their
// buffers are copies between guard zones, so a stray write harms nothing. The trial must keep what the plan writes.
std::vector<Difference> audit_writes(Trial& trial, const BoundPlan& bound);

}  // namespace mudarun
