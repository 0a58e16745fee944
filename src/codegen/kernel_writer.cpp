#include "codegen/kernel_writer.h"

#include "schedule/march.h"
#include "schedule/resident.h"

namespace mudarun {
namespace {

// Further numbers are written into the text, since every launch copies its parameters.
constexpr std::size_t kMostParameters = 128;

}  // namespace

std::string shareable(std::int64_t number) { return fmt::format("{0}{1}{0}", KernelSource::kMark, number); }

std::string literal(Scalar value) {
  const std::string_view type = name_of(value.type);
  if (is_half(value.type)) return fmt::format("{}{{{}}}", type, value.bits);
  if (is_float(value.type) && value.bits != 0)
    return fmt::format("bits_as<{}>({:#x}{})", type, value.bits, value.type == Type::F32 ? "U" : "ULL");
  return fmt::format("{}({}ULL)", type, value.bits);
}

std::string_view reducer_name(Reducer reducer) {
  constexpr std::array kNames = {"kSum", "kMin", "kMax", "kProduct"};
  return kNames[static_cast<std::size_t>(reducer)];
}

std::string KernelWriter::add(const KernelParameter& parameter, std::string_view type) {
  std::string name = fmt::format("p{}", parameters_.size());
  signature_ += fmt::format("{}{} {}", parameters_.empty() ? "" : ", ", type, name);
  parameters_.push_back(parameter);
  return name;
}

void KernelWriter::return_unless(BufferId flag) { line("if (!*{}) return;", pointer(flag, 0).first); }

std::string KernelWriter::shared_array(Type type, std::int64_t count) {
  std::string name = fresh_name();
  line("__shared__ {} {}[{}];", name_of(type), name, count);
  return name;
}

std::string KernelWriter::constant(Scalar value) {
  std::string& name = shared_[{KernelParameter::Kind::Constant, value.type, value.bits}];
  if (name.empty())
    name = parameters_.size() < kMostParameters ? add({.value = value}, name_of(value.type)) : literal(value);
  return name;
}

std::string KernelWriter::size(std::int64_t value, bool wide) {
  const Scalar typed = Scalar::of(value).to(wide ? Type::I64 : Type::I32);
  return add({.value = typed}, name_of(typed.type));
}

std::string KernelWriter::argument(std::int64_t slot, Type type) {
  std::string& name = shared_[{KernelParameter::Kind::Argument, type, slot}];
  if (name.empty()) name = add({.kind = KernelParameter::Kind::Argument, .number = slot}, name_of(type));
  return name;
}

std::string KernelWriter::failure() {
  std::string& name = shared_[{KernelParameter::Kind::Failure, {}, 0}];
  if (name.empty()) name = add({KernelParameter::Kind::Failure}, "Failure*");
  return name;
}

std::string KernelWriter::handle() { return add({KernelParameter::Kind::Handle}, "u64"); }

std::pair<std::string, std::int64_t> KernelWriter::pointer(BufferId buffer, std::int64_t near) {
  const auto [known, fresh] = pointers_.try_emplace(buffer, "", near);
  const Type type = buffers[buffer].type;
  if (fresh)
    known->second.first =
        add({KernelParameter::Kind::Pointer, buffer, near * size_bytes(type)}, fmt::format("{}*", name_of(type)));
  return known->second;
}

GeneratedKernel KernelWriter::finish(const Geometry& geometry, int blocks_per_multiprocessor) && {
  const std::string attributes =
      fmt::format("__launch_bounds__({}{}){}", volume(geometry.block),
                  blocks_per_multiprocessor > 0 ? fmt::format(", {}", blocks_per_multiprocessor) : "",
                  geometry.cluster > 1 ? fmt::format(" __cluster_dims__({}, 1, 1)", geometry.cluster) : "");
  GeneratedKernel kernel{
      {}, {}, std::move(parameters_), geometry, {attributes, std::move(signature_), std::move(body_)}};
  write_text(kernel);
  return kernel;
}

GeneratedKernel generate_kernel(const FusedLoop& fused, const Buffers& buffers, const Machine& machine, bool early) {
  KernelWriter kernel(buffers, early);
  if (marches(fused)) return write_kernel(schedule_march(fused, buffers, machine), std::move(kernel));
  return write_kernel(schedule_resident(fused, buffers), fused, std::move(kernel));
}

GeneratedKernel generate_kernel(const Compute& compute, const Buffers& buffers, const Machine& machine, bool early) {
  const LoopSchedule schedule = schedule_loop(compute, buffers, machine);
  KernelWriter kernel(buffers, early);
  if (compute.guard) kernel.return_unless(*compute.guard);
  kernel.block_threads = volume(schedule.geometry.block);
  kernel.whole_warps = schedule.geometry.block[0] % kWarp == 0;
  if (!compute.geometry && kernel.whole_warps) kernel.converged_threads = kernel.block_threads;
  return std::visit([&](const auto& form) { return write_kernel(schedule, form, compute, std::move(kernel)); },
                    schedule.form);
}

}  // namespace mudarun
