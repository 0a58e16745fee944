#pragma once

#ifdef __CUDACC__
#define MUDARUN_BOTH __host__ __device__
#else
#define MUDARUN_BOTH
#endif

namespace mudarun::kernels {

// The bins of NumPy's histogram for samples of type T, the same on both devices.
template <class T>
class Bins {
 public:
  MUDARUN_BOTH Bins(double low, double high, int count)
      : low_(low), high_(high), step_((high - low) / count), count_(count) {}

  // -1 for a sample outside them.
  MUDARUN_BOTH int of(T sample) const {
    if (!(sample >= static_cast<T>(low_) && sample <= static_cast<T>(high_))) return -1;
    const double guess = (sample - low_) / (high_ - low_) * count_;
    const int bin = guess >= count_ ? count_ - 1 : guess > 0 ? static_cast<int>(guess) : 0;
    if (bin > 0 && sample < edge(bin)) return bin - 1;
    return bin + 1 < count_ && sample >= edge(bin + 1) ? bin + 1 : bin;
  }

 private:
  // A fused multiply-add would move some edges by a bit.
  MUDARUN_BOTH T edge(int bin) const {
#ifdef __CUDA_ARCH__
    const double distance = __dmul_rn(bin, step_);
#else
    const volatile double distance = bin * step_;
#endif
    return static_cast<T>(distance + low_);
  }

  double low_, high_, step_;
  int count_;
};

}  // namespace mudarun::kernels
