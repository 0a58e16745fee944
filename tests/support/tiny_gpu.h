#pragma once

#include <doctest/doctest.h>

#include "backend/devices.h"
#include "support/run_text.h"
#include "support/seeds.h"

namespace mudarun::test {

// For so small a GPU, a matrix of a megabyte is large enough to be reduced both ways in one pass.
inline constexpr Machine kTinyGpu{.multiprocessors = 1};

// Checks that the file of each seed ends as it does serially, when it is optimised for a GPU of that size.
inline void compare_as_on_tiny_gpu(Backend& backend, std::string (*file_of_seed)(std::int64_t),
                                   std::int64_t usual_seeds) {
  const Range range = seeds(usual_seeds);
  for (std::int64_t seed = range.low; seed < range.high; ++seed) {
    const std::string yaml = file_of_seed(seed);
    INFO("seed ", seed, ":\n", yaml);
    Machine machine = backend.machine();
    machine.multiprocessors = kTinyGpu.multiprocessors;
    CHECK(first_difference(run_text(yaml, *make_cpu_backend(), Mode::Stream),
                           run_model(*model_of(yaml, machine), backend, Mode::Optimized)) == "");
  }
}

}  // namespace mudarun::test
