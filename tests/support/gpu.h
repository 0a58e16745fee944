#pragma once

#include <memory>

#include "backend/backend.h"

namespace mudarun::test {

// The first GPU. Without one it ends the process with status 77, which CTest reports as a skip, so only tests of the
// suites "gpu" and "ranks" may call it.
std::unique_ptr<Backend> gpu_or_skip();

}  // namespace mudarun::test
