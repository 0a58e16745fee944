#include <algorithm>
#include <cstdlib>

#include "routines/contraction.h"
#include "routines/cuda/gemm.h"
#include "routines/cuda/own_kernel.h"
#include "routines/cuda/thin_product.h"
#include "routines/on_device.h"
#include "routines/operands.h"

namespace mudarun::routines::on_device {
namespace {

std::string list_axes(std::string_view name, const Dimensions& dimensions) {
  std::string list;
  for (auto axis = dimensions.rbegin(); axis != dimensions.rend(); ++axis)
    list += fmt::format("{}Axis<{}, {}, {}, {}>", list.empty() ? "" : ", ", axis->extent, axis->a, axis->b, axis->c);
  return fmt::format("#define MUDARUN_{} {}\n", name, list);
}

bool runs_along_depth(const Dimensions& side, const Dimensions& depth, std::int64_t Dimension::*stride) {
  return !depth.empty() && (side.empty() || std::abs(depth.back().*stride) < std::abs(side.back().*stride));
}

bool needs_64_bits(const Contraction& layout) {
  std::int64_t reach = 0;
  for (const Dimensions* group : {&layout.batch, &layout.rows, &layout.columns, &layout.depth}) {
    reach += extent_of(*group);
    for (const Dimension& axis : *group)
      reach += axis.extent * std::max({std::abs(axis.a), std::abs(axis.b), std::abs(axis.c)});
  }
  return reach > INT32_MAX / 2;
}

Routine::Enqueue by_tiles(const Routine::Operands& operands, const Routine::Numbers& numbers,
                          DeviceServices& services) {
  // The kernel's narrow tiles are tall, so the factor with the longer side goes on the left.
  Contraction layout(operands[0].shape, operands[0].strides, operands[1].strides, operands[2].strides);
  const bool swapped = extent_of(layout.rows) < extent_of(layout.columns);
  if (swapped) layout = {operands[0].shape, operands[1].strides, operands[0].strides, operands[2].strides};
  const Type type = is_float(operands[0].type)          ? operands[0].type
                    : size_bytes(operands[0].type) == 4 ? Type::U32
                                                        : Type::U64;
  // 128 threads each take 8 rows, and 8 columns where there are enough and they fit in the registers.
  constexpr std::int64_t kThreads = 128;
  constexpr std::int64_t kRows = 8;
  const auto tile_columns = std::clamp<std::int64_t>(power_of_two_above(extent_of(layout.columns)), 16, 64);
  const std::int64_t columns = tile_columns > 16 && size_bytes(type) == 4 ? 8 : 4;
  const std::int64_t tile_rows = kThreads * columns / tile_columns * kRows;
  const int bits = needs_64_bits(layout) ? 64 : 32;
  const std::string settings =
      fmt::format(
          "using T = {};\nusing Index = i{};\nusing Unsigned = u{};\n"
          "constexpr int kTileRows = {}, kTileColumns = {}, kTileDepth = 8, kRows = {}, kColumns = {};\n"
          "constexpr bool kLeftAlongDepth = {}, kRightAlongDepth = {};\n",
          name_of(type), bits, bits, tile_rows, tile_columns, kRows, columns,
          runs_along_depth(layout.rows, layout.depth, &Dimension::a),
          runs_along_depth(layout.columns, layout.depth, &Dimension::b)) +
      list_axes("BATCH", layout.batch) + list_axes("ROWS", layout.rows) + list_axes("COLUMNS", layout.columns) +
      list_axes("DEPTH", layout.depth);
  const OwnKernel kernel(services,
                         kernel_text(settings,
#include "contract.cuh.inc"
                                     ),
                         "contract");
  const std::int64_t blocks = extent_of(layout.batch) * ceil_div(extent_of(layout.rows), tile_rows) *
                              ceil_div(extent_of(layout.columns), tile_columns);
  return [=, left = operands[swapped ? 1 : 0].data, right = operands[swapped ? 0 : 1].data,
          result = operands[2].data](void* stream) {
    kernel.launch(stream, blocks, kThreads, left, right, result, coefficient(numbers[0], type),
                  coefficient(numbers[1], type));
  };
}

}  // namespace

Routine::Enqueue contract(const Routine::Operands& operands, const Routine::Numbers& numbers,
                          DeviceServices& services) {
  const Contraction layout(operands[0].shape, operands[0].strides, operands[1].strides, operands[2].strides);
  const std::optional<Gemm> gemm = as_gemm(layout);
  if (!gemm || !is_float(operands[0].type)) return by_tiles(operands, numbers, services);
  if (std::optional<Routine::Enqueue> thin = thin_product(*gemm, operands, numbers, services)) return std::move(*thin);
  return gemm_by_cublas(*gemm, operands, numbers, services);
}

}  // namespace mudarun::routines::on_device
