#include <cufft.h>

#include <map>
#include <stdexcept>
#include <string>

static void check(cufftResult status) {
  if (status != CUFFT_SUCCESS) throw std::runtime_error("cuFFT gave status " + std::to_string(status));
}

// Transforms n complex numbers in place. The graph uses a plan after this returns, so plans are kept.
void fft(cudaStream_t stream, cufftComplex* data, int n, bool inverse) {
  static std::map<int, cufftHandle> plans;
  if (!plans.contains(n)) check(cufftPlan1d(&plans[n], n, CUFFT_C2C, 1));
  check(cufftSetStream(plans[n], stream));
  check(cufftExecC2C(plans[n], data, data, inverse ? CUFFT_INVERSE : CUFFT_FORWARD));
}
