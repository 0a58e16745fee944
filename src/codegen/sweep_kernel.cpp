#include "codegen/kernel.h"

namespace mudarun {

GeneratedKernel generate_kernel(const Stencils&, const Buffers&, const Machine&, bool) {
  throw std::logic_error("no pass makes sweeps");
}

}  // namespace mudarun
