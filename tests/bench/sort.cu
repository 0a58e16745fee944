// cuBLAS and CUB, called directly.

#include <cublas_v2.h>

#include <cub/device/device_radix_sort.cuh>

#include "timing.cuh"

namespace {

void check_blas(cublasStatus_t status) { require(status == CUBLAS_STATUS_SUCCESS, cublasGetStatusString(status)); }

void time_gemm(cudaStream_t stream) {
  constexpr int kSide = 4096;
  constexpr std::size_t kSize = std::size_t{kSide} * kSide;
  const auto a = device_random(kSize, 1);
  const auto b = device_random(kSize, 2);
  const auto c = device_zeros<float>(kSize);
  const float alpha = 1;
  const float beta = 0;
  cublasHandle_t blas = nullptr;
  check_blas(cublasCreate(&blas));
  check_blas(cublasSetStream(blas, stream));
  const double taken = median_us(stream, [&] {
    check_blas(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &alpha, b.get(), kSide, a.get(), kSide,
                           &beta, c.get(), kSide));
  });
  check_blas(cublasDestroy(blas));
  require(read_back(c.get() + kSize - 1) > 0.2F * kSide, "a product's element is about a quarter of the side");
  report("gemm_us", taken);
}

void time_sort(cudaStream_t stream) {
  constexpr int kKeys = 1 << 26;
  const auto keys = device_random(kKeys, 1);
  const auto ordered = device_zeros<float>(kKeys);
  std::size_t scratch_bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, keys.get(), ordered.get(), kKeys, 0, 32, stream));
  };
  sort(nullptr);
  const auto scratch = device_zeros<char>(scratch_bytes);
  const double taken = median_us(stream, [&] { sort(scratch.get()); });
  require(read_back(ordered.get() + kKeys - 1) > 0.9999F, "the largest key comes last");
  report("sort_us", taken);
}

}  // namespace

int main() {
  const Stream stream = make_stream();
  time_gemm(stream.get());
  time_sort(stream.get());
}
