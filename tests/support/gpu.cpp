#include "support/gpu.h"

#include <cstdlib>

#include "backend/devices.h"

namespace mudarun::test {

void require_gpu() {
  const FoundGpu gpu = find_gpu(0);
  if (gpu.machine) return;
  fmt::print(stderr, "skipped: {}\n", gpu.description);
  std::_Exit(77);
}

}  // namespace mudarun::test
