#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/compute_graph.h"
#include "script/doubts.h"

namespace mudarun {

// The path of `io`, a task of `node`, in each of the first passes of the loops around it. Gives nothing if only the run
// can tell, because it depends on a buffer or on a param in doubt.
std::optional<std::vector<std::string>> paths_of_passes(const HostIo& io, const Node& node,
                                                        std::span<const Repeat* const> loops,
                                                        const SymbolTable& symbols, const Doubts& doubts);

}  // namespace mudarun
