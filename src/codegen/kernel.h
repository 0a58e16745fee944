#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/machine.h"
#include "ir/task.h"

// The loop IR as CUDA text. Addresses, sizes and most numbers are parameters, so similar work shares one kernel.
namespace mudarun {

struct KernelParameter {
  enum class Kind : std::uint8_t {
    Pointer,   // `number` bytes from the start of `buffer`
    Constant,  // `value`
    Argument,  // slot `number`
    Failure,   // the device's failure record
    Handle,    // of the conditional or graph that the kernel signals
  };

  Kind kind = Kind::Constant;
  BufferId buffer{};
  std::int64_t number = 0;
  Scalar value{};
};

// What a kernel's text is put together from.
struct KernelSource {
  static constexpr char kMark = '`';

  std::string attributes;
  std::string signature;
  std::string body;  // each number that could as well be a parameter stands between two marks
};

struct GeneratedKernel {
  std::string name;  // follows from the text
  std::string text;  // a definition, to stand after kernel_prelude()
  std::vector<KernelParameter> parameters;
  Geometry geometry;
  KernelSource source;
  std::int64_t shared_bytes = 0;  // beyond the arrays that the text declares
};

// Fills in the name and the text, from the source.
void write_text(GeneratedKernel& kernel);

// Where many of the kernels differ only in marked numbers, as the passes of an unrolled loop do, makes those that
// differ parameters, so that one text is compiled for them all.
void share_texts(std::span<GeneratedKernel* const> kernels);

// A kernel's parameters, filled in.
class KernelArguments {
 public:
  KernelArguments(const GeneratedKernel& kernel, std::span<std::byte* const> addresses,
                  std::span<const Scalar> arguments, void* failure, std::uint64_t handle);
  KernelArguments(const KernelArguments&) = delete;
  KernelArguments& operator=(const KernelArguments&) = delete;

  // One for each parameter.
  void** pointers() { return pointers_.data(); }

 private:
  std::vector<std::uint64_t> values_;
  std::vector<void*> pointers_;
};

// With `early` the kernel can take programmatic edges, on either side.
GeneratedKernel generate_kernel(const Compute& compute, const Buffers& buffers, const Machine& machine, bool early);
GeneratedKernel generate_kernel(const Stencils& stencils, const Buffers& buffers, const Machine& machine, bool early);
GeneratedKernel generate_kernel(const FusedLoop& fused, const Buffers& buffers, const Machine& machine, bool early);
// Nothing for a task that is no formula on the device.
std::optional<GeneratedKernel> generate_kernel(const Task& task, const Buffers& buffers, const Machine& machine,
                                               bool early);

std::string_view kernel_prelude();

}  // namespace mudarun
