#include "routines/cuda/thin_product.h"

#include <algorithm>

#include "routines/cuda/cublas.h"
#include "routines/cuda/own_kernel.h"
#include "schedule/tuning.h"

namespace mudarun::routines {
namespace {

// A factor as lines along the depth: the rows of the first, or the columns of the second.
struct Lines {
  const std::byte* data;
  std::int64_t count;
  bool run_along_depth;
  std::int64_t leading;
  std::int64_t result_step;
};

std::int64_t piece_of(std::int64_t depth, std::int64_t tiles, std::int64_t multiprocessors) {
  using namespace tuning;
  const std::int64_t pieces = std::max<std::int64_t>(kThinBlocks * multiprocessors / tiles, 1);
  return std::clamp(round_up(ceil_div(depth, pieces), kThinRowsAhead), kShortestThinPiece, kLongestThinPiece);
}

}  // namespace

std::optional<Routine::Enqueue> thin_product(const Gemm& gemm, const Routine::Operands& operands,
                                             const Routine::Numbers& numbers, DeviceServices& services) {
  using namespace tuning;
  Lines columns{operands[gemm.swapped ? 1 : 0].data, gemm.m, gemm.first.transposed, gemm.first.leading, 1};
  Lines vectors{operands[gemm.swapped ? 0 : 1].data, gemm.n, !gemm.second.transposed, gemm.second.leading,
                gemm.result.leading};
  if (columns.count < vectors.count) std::swap(columns, vectors);
  if (operands[0].type != Type::F32 || gemm.batch > 1 || columns.run_along_depth || vectors.count > kMostThinVectors ||
      std::min(columns.count, gemm.k) < kShortestThinSide || columns.count * gemm.k < kSmallestThinMatrix ||
      std::max(columns.count, gemm.k) > INT32_MAX / 2)
    return std::nullopt;

  const std::int64_t tiles = ceil_div(columns.count, 4 * kThinThreads);
  const std::int64_t piece = piece_of(gemm.k, tiles, services.multiprocessors());
  const std::int64_t pieces = ceil_div(gemm.k, piece);
  const std::int64_t results = vectors.count * columns.count;
  // The pieces' results count as a workspace of the library call that this stands in for.
  Cublas cublas(services);
  const std::size_t bytes = pieces * results * sizeof(float);
  if (bytes > cublas.largest_workspace()) return std::nullopt;
  cublas.take_workspace(services, bytes);

  const bool packed =
      reinterpret_cast<std::uintptr_t>(columns.data) % 16 == 0 && columns.leading % 4 == 0 && columns.count % 4 == 0;
  const std::string settings = fmt::format(
      "constexpr int kThreads = {}, kRowsAhead = {}, kPiece = {}, kVectors = {}, kDepth = {}, kColumns = {};\n"
      "constexpr i64 kRowStep = {}, kVectorStep = {}, kDepthStep = {}, kResultVectorStep = {}, kResultColumnStep = "
      "{};\n"
      "constexpr bool kPacked = {};\n",
      kThinThreads, kThinRowsAhead, piece, vectors.count, gemm.k, columns.count, columns.leading,
      vectors.run_along_depth ? vectors.leading : 1, vectors.run_along_depth ? 1 : vectors.leading, vectors.result_step,
      columns.result_step, packed);
  const std::string text = kernel_text(settings,
#include "thin_product.cuh.inc"
  );
  const OwnKernel multiply(services, text, "multiply_pieces");
  const OwnKernel add(services, text, "add_pieces");
  return [=, result = operands[2].data](void* stream) {
    multiply.launch(stream, tiles * pieces, kThinThreads, vectors.data, columns.data, cublas.workspace());
    add.launch(stream, ceil_div(results, 32), kThinThreads, cublas.workspace(), result, static_cast<float>(numbers[0]),
               static_cast<float>(numbers[1]));
  };
}

}  // namespace mudarun::routines
