// CUB's sort, called directly.

#include <cub/device/device_radix_sort.cuh>

#include "timing.cuh"

namespace {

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
  time_sort(stream.get());
}
