#include "backend/cuda/api.h"
#include "backend/devices.h"

namespace mudarun {
namespace {

constexpr int kOldestArchitecture = 75;
// A smaller GPU, or slice of one, may have no group of multiprocessors that holds a cluster.
constexpr int kFewestWithClusters = 32;

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace

FoundGpu find_gpu(int index) {
  int count = 0;
  int driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaDriverGetVersion(&driver);
  if (driver == 0) return {std::nullopt, "no NVIDIA driver is installed"};
  if (status == cudaErrorInsufficientDriver) {
    return {std::nullopt, fmt::format("the NVIDIA driver is too old: it has CUDA {}, and mudarun needs {}",
                                      version_text(driver), version_text(CUDART_VERSION / 1000 * 1000))};
  }
  if (status != cudaSuccess) return {std::nullopt, cudaGetErrorString(status)};
  if (index >= count)
    return {std::nullopt, fmt::format("there is no GPU number {}: CUDA sees {}, counted from 0", index, count)};
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, index), "read the GPU's properties");
  Machine machine{10 * properties.major + properties.minor, properties.multiProcessorCount};
  if (properties.clusterLaunch == 0 || machine.multiprocessors < kFewestWithClusters) machine.largest_cluster = 1;
  const std::string name = static_cast<const char*>(properties.name);
  if (machine.architecture >= kOldestArchitecture) return {machine, name};
  return {std::nullopt, fmt::format("the {} is sm_{}, and mudarun needs sm_{} or later", name, machine.architecture,
                                    kOldestArchitecture)};
}

int count_gpus() {
  int count = 0;
  cudaGetDeviceCount(&count);
  return count;
}

std::string describe_cuda() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  std::string text = fmt::format("CUDA runtime: {}\nCUDA driver: {}\n", version_text(CUDART_VERSION),
                                 driver == 0 ? "none" : version_text(driver));
  const int lines = std::max(count_gpus(), 1);
  for (int index = 0; index < lines; ++index) {
    const FoundGpu gpu = find_gpu(index);
    text += gpu.machine ? fmt::format("GPU {}: {} (sm_{})\n", index, gpu.description, gpu.machine->architecture)
                        : fmt::format("GPU: none ({})\n", gpu.description);
  }
  return text;
}

}  // namespace mudarun
