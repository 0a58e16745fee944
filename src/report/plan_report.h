#pragma once

#include <string>
#include <vector>

#include "graph/compute_graph.h"

// Each shows the first graph of every program. infer_edges must have run on them.
namespace mudarun {

std::string plan_text(const std::vector<Program>& programs);
std::string plan_json(const std::vector<Program>& programs);

// "compute", or for a node that the optimiser has made of several "fused" or "stencils".
std::string kind_of(const Node& node);

}  // namespace mudarun
