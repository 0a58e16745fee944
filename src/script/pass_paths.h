#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/compute_graph.h"
#include "script/doubts.h"

namespace mudarun {

struct PassPaths {
  std::vector<std::string> known;
  bool is_complete = false;  // not if there are too many, or if they depend on a buffer or on a param in doubt
};

// The path of `io`, a task of `node`, in each pass of the loops around it.
PassPaths paths_of_passes(const HostIo& io, const Node& node, std::span<const Repeat* const> loops,
                          const SymbolTable& symbols, const Doubts& doubts);

}  // namespace mudarun
