#include <algorithm>
#include <array>

#include "routines/cuda/own_kernel.h"
#include "routines/cuda/primitives.h"
#include "routines/on_device.h"
#include "routines/operands.h"

namespace mudarun::routines::on_device {
namespace {

primitives::Input input(const ArrayRef& array) { return {array.type, array.data, array.count()}; }

template <class Primitive, class... Args>
Routine::Enqueue with_scratch(DeviceServices& services, Primitive* primitive, Args... args) {
  primitives::Scratch scratch;
  check(primitive(scratch, args..., nullptr));
  scratch.memory = services.allocate(std::max<std::size_t>(scratch.bytes, 1));
  return [=](void* stream) mutable { check(primitive(scratch, args..., as_stream(stream))); };
}

// CUB's segmented sorts give a block to each line, which is slow for many short lines and for a few long ones.
Routine::Enqueue sort_lines(const ArrayRef& keys, const ArrayRef& out, bool orders, DeviceServices& services) {
  const std::int64_t lines = keys.shape[0];
  const std::int64_t length = keys.shape[1];
  const std::int64_t item_bytes = size_bytes(keys.type) + (orders ? 4 : 0);
  // A tile takes at most 48 KiB of shared memory.
  const std::int64_t items = item_bytes > 8 ? 8 : 16;
  const auto padded = power_of_two_above(length);
  const std::int64_t threads = item_bytes == 4 && padded == 512 * items ? 512 : 256;
  const std::int64_t tile = threads * items;
  const std::int64_t run = std::min(padded, tile);
  const std::string text =
      kernel_text(fmt::format("using Key = {};\nusing Rank = u{};\nconstexpr bool kOrders = {};\n"
                              "constexpr int kItems = {}, kThreads = {}, kRun = {};\n",
                              name_of(keys.type), 8 * size_bytes(keys.type), orders, items, threads, run),
#include "sort.cuh.inc"
      );
  const std::int64_t runs = ceil_div(length, run);
  const std::int64_t blocks = ceil_div(lines * runs * run, tile);
  // The merges take turns in two arrays, of which a single merge needs one.
  std::array<void*, 2> stages{};
  for (std::int64_t stage = 0; stage < std::min<std::int64_t>(runs - 1, 2); ++stage)
    stages[stage] = services.allocate(keys.count() * item_bytes);
  return [=, sort_runs = OwnKernel(services, text, "sort_runs"),
          merge_runs = OwnKernel(services, text, "merge_runs")](void* stream) {
    const auto result_at = [&](std::int64_t width) { return width >= length ? out.data : nullptr; };
    sort_runs.launch(stream, blocks, threads, keys.data, stages[0], result_at(run), lines, length, runs);
    for (std::int64_t width = run, from = 0; width < length; width *= 2, from = 1 - from)
      merge_runs.launch(stream, blocks, threads, stages[from], stages[1 - from], result_at(2 * width), length, runs,
                        width);
  };
}

}  // namespace

Routine::Enqueue sort(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  if (operands[0].shape[0] > 1) return sort_lines(operands[0], operands[1], false, services);
  return with_scratch(services, primitives::sort, input(operands[0]), operands[1].data);
}

Routine::Enqueue argsort(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  if (operands[0].shape[0] > 1) return sort_lines(operands[0], operands[1], true, services);
  return with_scratch(services, primitives::argsort, input(operands[0]), address_of<std::uint32_t>(operands[1]));
}

Routine::Enqueue select(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  return with_scratch(services, primitives::select, input(operands[0]), address_of<bool>(operands[1]), operands[2].data,
                      address_of<std::int64_t>(operands[3]));
}

}  // namespace mudarun::routines::on_device
