#include <algorithm>

#include "../on_device.h"
#include "base/error.h"
#include "primitives.h"

namespace mudarun::kernels::on_device {
namespace {

using primitives::Scratch;

primitives::Input input(const ArrayRef& array) { return {array.type, array.data, array.count()}; }

template <class T>
T* address(const ArrayRef& array) {
  return reinterpret_cast<T*>(array.data);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(Status::RunFailed, fmt::format("CUB failed: {}", cudaGetErrorString(status)));
}

template <class Primitive, class... Args>
Routine::Enqueue with_scratch(DeviceServices& services, Primitive* primitive, Args... args) {
  Scratch scratch;
  check(primitive(scratch, args..., nullptr));
  scratch.memory = services.allocate(std::max<std::size_t>(scratch.bytes, 1));
  return [=](void* stream) mutable { check(primitive(scratch, args..., static_cast<cudaStream_t>(stream))); };
}

}  // namespace

Routine::Enqueue scan(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  return with_scratch(services, primitives::scan, input(operands[0]), operands[1].data);
}

Routine::Enqueue sort(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  return with_scratch(services, primitives::sort, input(operands[0]), operands[1].data);
}

Routine::Enqueue argsort(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  return with_scratch(services, primitives::argsort, input(operands[0]), address<std::uint32_t>(operands[1]));
}

Routine::Enqueue select(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  return with_scratch(services, primitives::select, input(operands[0]), address<bool>(operands[1]), operands[2].data,
                      address<std::int64_t>(operands[3]));
}

Routine::Enqueue histogram(const Routine::Operands& operands, const Routine::Numbers&, DeviceServices& services) {
  return with_scratch(services, primitives::histogram, input(operands[0]), address<double>(operands[1]),
                      address<std::uint32_t>(operands[2]), static_cast<int>(operands[2].count()));
}

}  // namespace mudarun::kernels::on_device
