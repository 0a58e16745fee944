#include "routines/cuda/thin_product.h"

#include "routines/cuda/own_kernel.h"
#include "schedule/tuning.h"

namespace mudarun::routines {
namespace {

constexpr std::int64_t kLinesOfBlock = 32;

// A factor as lines along the depth: the rows of the first, or the columns of the second.
struct Lines {
  const std::byte* data;
  std::int64_t count;
  bool run_along_depth;
  std::int64_t leading;
  std::int64_t result_step;

  // As the kernel's Factor.
  std::string type(std::int64_t depth) const {
    const bool packed = reinterpret_cast<std::uintptr_t>(data) % 16 == 0 && leading % 4 == 0 &&
                        (run_along_depth ? depth : count) % 4 == 0;
    return fmt::format("Factor<{}, {}, {}, {}>", count, run_along_depth ? leading : 1, run_along_depth ? 1 : leading,
                       packed);
  }
};

}  // namespace

std::optional<Routine::Enqueue> thin_product(const Gemm& gemm, const Routine::Operands& operands,
                                             const Routine::Numbers& numbers, DeviceServices& services) {
  Lines wide{operands[gemm.swapped ? 1 : 0].data, gemm.m, gemm.first.transposed, gemm.first.leading, 1};
  Lines thin{operands[gemm.swapped ? 0 : 1].data, gemm.n, !gemm.second.transposed, gemm.second.leading,
             gemm.result.leading};
  if (wide.count < thin.count) std::swap(wide, thin);
  if (operands[0].type != Type::F32 || gemm.batch > 1 || thin.count > tuning::kMostThinLines ||
      wide.count < tuning::kFewestWideLines || gemm.k < tuning::kShortestThinDepth ||
      std::max(wide.count, gemm.k) > INT32_MAX / 2)
    return std::nullopt;
  const std::int64_t blocks = ceil_div(wide.count, kLinesOfBlock);
  // Few blocks need more threads each to keep memory busy.
  const std::int64_t threads = blocks > services.multiprocessors() ? tuning::kThreads : 2 * tuning::kThreads;
  const std::string settings = fmt::format(
      "constexpr int kThreads = {}, kDepth = {};\nconstexpr i64 kWideStep = {}, kThinStep = {};\n"
      "#define MUDARUN_WIDE {}\n#define MUDARUN_THIN {}\n",
      threads, gemm.k, wide.result_step, thin.result_step, wide.type(gemm.k), thin.type(gemm.k));
  const OwnKernel kernel(services,
                         kernel_text(settings,
#include "thin_product.cuh.inc"
                                     ),
                         "thin_product");
  return [=, result = operands[2].data](void* stream) {
    kernel.launch(stream, blocks, threads, wide.data, thin.data, result, static_cast<float>(numbers[0]),
                  static_cast<float>(numbers[1]));
  };
}

}  // namespace mudarun::routines
