#pragma once

#include <optional>

#include "ir/routine.h"
#include "routines/contraction.h"

namespace mudarun::routines {

// Our own kernel for a few vectors of f32 times a large row-major matrix; nothing for any other product. The operands
// and numbers are kContract's.
std::optional<Routine::Enqueue> thin_product(const Gemm& gemm, const Routine::Operands& operands,
                                             const Routine::Numbers& numbers, DeviceServices& services);

}  // namespace mudarun::routines
