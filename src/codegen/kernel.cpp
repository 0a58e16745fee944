#include "codegen/kernel.h"

namespace mudarun {

KernelArguments::KernelArguments(const GeneratedKernel& kernel, std::span<std::byte* const> addresses,
                                 std::span<const Scalar> arguments, void* failure, std::uint64_t handle) {
  values_.reserve(kernel.parameters.size());
  for (const KernelParameter& parameter : kernel.parameters) {
    std::uint64_t& value = values_.emplace_back();
    switch (parameter.kind) {
      case KernelParameter::Kind::Pointer:
        value =
            reinterpret_cast<std::uintptr_t>(addresses[static_cast<std::size_t>(parameter.buffer)]) + parameter.number;
        break;
      case KernelParameter::Kind::Constant: value = parameter.value.bits; break;
      case KernelParameter::Kind::Argument: value = arguments[parameter.number].bits; break;
      case KernelParameter::Kind::Failure: value = reinterpret_cast<std::uintptr_t>(failure); break;
      case KernelParameter::Kind::Handle: value = handle; break;
    }
    pointers_.push_back(&value);
  }
}

std::optional<GeneratedKernel> generate_kernel(const Task& task, const Buffers& buffers, const Machine& machine,
                                               bool early) {
  if (const auto* stencils = std::get_if<Stencils>(&task)) return generate_kernel(*stencils, buffers, machine, early);
  if (const auto* fused = std::get_if<FusedLoop>(&task)) return generate_kernel(*fused, buffers, machine, early);
  const auto* compute = std::get_if<Compute>(&task);
  if (compute == nullptr || compute->on_host) return std::nullopt;
  return generate_kernel(*compute, buffers, machine, early);
}

std::string_view kernel_prelude() {
  static const std::string kText = std::string(
#include "scalar_math.h.inc"
                                       ) +
#include "prelude.cuh.inc"
#include "sweep.cuh.inc"
// It needs the prelude, so the includes are not sorted.
#include "cluster.cuh.inc"
      ;
  return kText;
}

}  // namespace mudarun
