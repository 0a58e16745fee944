#pragma once

#include "ir/loop.h"

namespace mudarun {

// The same work over fewer, longer axes: neighbouring axes become one where they only ever walk through memory
// together. For running a loop, not for reasoning about it: a load or store that stays inside its window comes back
// with a single index, its flat position, and a window to match.
Loop collapse(const Loop& loop, const Buffers& buffers);

// The flat position that a load or store of a collapsed loop touches.
Linear address_of(const std::vector<Op>& ops, const std::vector<OpId>& index, const Buffer& buffer);

// The step in memory from one point to the next along `axis`, where it is plain to see.
std::int64_t step_along(const Loop& loop, const Linear& position, std::size_t axis);

}  // namespace mudarun
