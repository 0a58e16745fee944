#pragma once

#include "ir/routine.h"
#include "routines/contraction.h"

namespace mudarun::routines {

// A product of floats by cuBLAS. The operands and numbers are kContract's.
Routine::Enqueue gemm_by_cublas(const Gemm& gemm, const Routine::Operands& operands, const Routine::Numbers& numbers,
                                DeviceServices& services);

}  // namespace mudarun::routines
