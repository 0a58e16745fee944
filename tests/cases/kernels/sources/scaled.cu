#include "factor.h"

namespace demo {

template <class T, int Power>
static __global__ void scaled(T* x) {
  for (int step = 0; step < Power; ++step) x[threadIdx.x] *= kFactor;
  x[threadIdx.x] += OFFSET + FROM_OPTION;
}

}  // namespace demo

extern "C" __global__ void negate(int* x) { x[threadIdx.x] = -x[threadIdx.x]; }
