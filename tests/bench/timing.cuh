#pragma once

// What the hand-written baselines share. Each prints one line a figure: its name and its value.

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

constexpr unsigned kBlock = 256;

inline unsigned blocks_for(std::size_t threads) { return static_cast<unsigned>((threads + kBlock - 1) / kBlock); }

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "baseline failed: %s\n", what);
  std::exit(EXIT_FAILURE);
}

inline void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

inline void report(const char* name, double value) {
  std::printf("%s %.6g\n", name, value);
  std::fflush(stdout);
}

struct Release {
  void operator()(void* memory) const { cudaFree(memory); }
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
};

template <class T>
using DeviceArray = std::unique_ptr<T, Release>;
using Stream = std::unique_ptr<CUstream_st, Release>;

template <class T>
DeviceArray<T> device_zeros(std::size_t size) {
  T* data = nullptr;
  check(cudaMalloc(&data, size * sizeof(T)));
  check(cudaMemset(data, 0, size * sizeof(T)));
  check(cudaDeviceSynchronize());
  return DeviceArray<T>(data);
}

// Multiples of 2^-24 in [0, 1), as the workloads' `uniform` gives. Zeros would run faster than real data.
static __global__ void randomize(float* values, std::size_t size, unsigned seed) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  unsigned long long bits = (i + (static_cast<unsigned long long>(seed) << 40)) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  if (i < size) values[i] = static_cast<float>(bits >> 40) * 0x1p-24F;
}

inline DeviceArray<float> device_random(std::size_t size, unsigned seed) {
  DeviceArray<float> values = device_zeros<float>(size);
  randomize<<<blocks_for(size), kBlock>>>(values.get(), size, seed);
  check(cudaDeviceSynchronize());
  return values;
}

template <class T>
T read_back(const T* address) {
  T value{};
  check(cudaMemcpy(&value, address, sizeof(T), cudaMemcpyDeviceToHost));
  return value;
}

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

// Wall time from the first call until the stream is idle, which is what `mudarun bench` reports.
template <class Submit>
double median_us(cudaStream_t stream, const Submit& submit) {
  constexpr int kWarmUps = 3;
  constexpr int kSamples = 31;
  std::vector<double> samples;
  for (int sample = -kWarmUps; sample < kSamples; ++sample) {
    const auto start = std::chrono::steady_clock::now();
    submit();
    check(cudaStreamSynchronize(stream));
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    check(cudaGetLastError());
    if (sample >= 0) samples.push_back(taken.count());
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}
