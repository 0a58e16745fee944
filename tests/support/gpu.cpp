#include "support/gpu.h"

#include <cstdlib>

#include "backend/devices.h"

namespace mudarun::test {

std::unique_ptr<Backend> gpu_or_skip() {
  const FoundGpu gpu = find_gpu(0);
  if (!gpu.machine) {
    fmt::print(stderr, "skipped: {}\n", gpu.description);
    std::_Exit(77);
  }
  static Compiler compiler(gpu.machine->architecture);
  return make_cuda_backend(0, compiler);
}

}  // namespace mudarun::test
