#include "backend/nvtx.h"

#include <nvtx3/nvToolsExt.h>

#include "io/process.h"

namespace mudarun {

bool NvtxRange::is_watched() {
  static const bool watched = !environment_variable("NVTX_INJECTION64_PATH").empty();
  return watched;
}

void NvtxRange::push(const std::string& name) { nvtxRangePushA(name.c_str()); }
void NvtxRange::pop() { nvtxRangePop(); }

}  // namespace mudarun
