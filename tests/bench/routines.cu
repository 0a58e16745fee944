// cuBLAS, cuFFT and cuSOLVER, called directly on the work of graphs/bench/routines.yaml.

#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>

#include <cmath>

#include "timing.cuh"

namespace {

constexpr int kSide = 4096;
constexpr std::size_t kSize = std::size_t{kSide} * kSide;

// Each of the three libraries reports success as 0.
void succeed(int status) { require(status == 0, "a library call failed"); }

void time_products(cudaStream_t stream) {
  constexpr int kBatch = 64;
  constexpr int kSmall = 512;
  constexpr long long kStride = 1LL * kSmall * kSmall;
  const auto a = device_random(kSize, 1);
  const auto b = device_random(kSize, 2);
  const auto c = device_zeros<float>(kSize);
  const float one = 1;
  const float zero = 0;
  cublasHandle_t blas = nullptr;
  succeed(cublasCreate(&blas));
  succeed(cublasSetStream(blas, stream));
  for (const cublasOperation_t of_a : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    report(of_a == CUBLAS_OP_N ? "matmul" : "transposed", median_us(stream, [&] {
             succeed(cublasSgemm(blas, CUBLAS_OP_N, of_a, kSide, kSide, kSide, &one, b.get(), kSide, a.get(), kSide,
                                 &zero, c.get(), kSide));
           }));
  }
  require(read_back(c.get() + kSize - 1) > 0.2F * kSide, "a product's element is about a quarter of the side");
  report(
      "batched", median_us(stream, [&] {
        succeed(cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSmall, kSmall, kSmall, &one, a.get(), kSmall,
                                          kStride, a.get(), kSmall, kStride, &zero, c.get(), kSmall, kStride, kBatch));
      }));
  succeed(cublasDestroy(blas));
}

void time_transform(cudaStream_t stream) {
  const auto z = device_random(2 * kSize, 1);
  const auto spectrum = device_zeros<cufftComplex>(kSize);
  cufftHandle plan = 0;
  succeed(cufftPlan2d(&plan, kSide, kSide, CUFFT_C2C));
  succeed(cufftSetStream(plan, stream));
  report("fft2", median_us(stream, [&] {
           succeed(cufftExecC2C(plan, reinterpret_cast<cufftComplex*>(z.get()), spectrum.get(), CUFFT_FORWARD));
         }));
  succeed(cufftDestroy(plan));
}

__global__ void make_definite(double* a) {
  const std::size_t at = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  const int apart = abs(static_cast<int>(at / kSide) - static_cast<int>(at % kSide));
  a[at] = 1.0 / (1 + apart) + (apart == 0 ? 1 : 0);
}

// cuSOLVER works in place, so each call starts with a copy of its input.
void time_factorisations(cudaStream_t stream) {
  const auto a = device_zeros<double>(kSize);
  const auto factors = device_zeros<double>(kSize);
  const auto x = device_zeros<double>(kSide);
  const auto pivots = device_zeros<int>(kSide);
  const auto info = device_zeros<int>(1);
  make_definite<<<blocks_for(kSize), kBlock, 0, stream>>>(a.get());
  const auto copy = [&](double* to, std::size_t count) {
    check(cudaMemcpyAsync(to, a.get(), count * sizeof(double), cudaMemcpyDeviceToDevice, stream));
  };
  cusolverDnHandle_t solver = nullptr;
  succeed(cusolverDnCreate(&solver));
  succeed(cusolverDnSetStream(solver, stream));
  int for_cholesky = 0;
  int for_lu = 0;
  succeed(cusolverDnDpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER, kSide, factors.get(), kSide, &for_cholesky));
  succeed(cusolverDnDgetrf_bufferSize(solver, kSide, kSide, factors.get(), kSide, &for_lu));
  const auto work = device_zeros<double>(std::max(for_cholesky, for_lu));
  report("cholesky", median_us(stream, [&] {
           copy(factors.get(), kSize);
           succeed(cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, kSide, factors.get(), kSide, work.get(),
                                    for_cholesky, info.get()));
         }));
  require(read_back(info.get()) == 0, "the matrix is positive definite");
  report("solve", median_us(stream, [&] {
           copy(factors.get(), kSize);
           copy(x.get(), kSide);
           succeed(cusolverDnDgetrf(solver, kSide, kSide, factors.get(), kSide, work.get(), pivots.get(), info.get()));
           succeed(cusolverDnDgetrs(solver, CUBLAS_OP_N, kSide, 1, factors.get(), kSide, pivots.get(), x.get(), kSide,
                                    info.get()));
         }));
  require(std::abs(read_back(x.get()) - 1) < 1e-9, "the first column solves to the first unit vector");
  succeed(cusolverDnDestroy(solver));
}

}  // namespace

int main() {
  const Stream stream = make_stream();
  time_products(stream.get());
  time_transform(stream.get());
  time_factorisations(stream.get());
}
