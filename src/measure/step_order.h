#pragma once

#include <cstdint>
#include <vector>

#include "plan/launch_plan.h"

// Orders in which a block's steps may run, as their places in it. Steps added at the block's end leave the order of the
// others as it is, so a graph's first nodes repeat what the whole graph did.
namespace mudarun {

std::vector<std::size_t> written_order(const Block& block);
// Always the last step that is ready.
std::vector<std::size_t> backward_order(const Block& block);
std::vector<std::size_t> shuffled_order(const Block& block, std::uint64_t seed);

}  // namespace mudarun
