#pragma once

#include <cstdint>
#include <string>

namespace mudarun::test {

// A valid graph file with views, overlaps, temps, stencils, swaps, reductions, gathers, loops and conditions. Its
// arithmetic is exact, so every mode and device must give the same bytes. `scale` stretches its arrays.
std::string random_graph(std::uint64_t seed, int scale = 1);

}  // namespace mudarun::test
