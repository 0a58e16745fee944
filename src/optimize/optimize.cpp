#include "optimize/optimize.h"

namespace mudarun {

void optimize(Program& program, const Machine& /*machine*/) { program.optimized = true; }

}  // namespace mudarun
