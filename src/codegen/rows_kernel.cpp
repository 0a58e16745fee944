#include "codegen/kernel_writer.h"
#include "ir/collapse.h"
#include "ir/rewriter.h"

namespace mudarun {

// A warp takes a row whose elements lie side by side in memory; otherwise neighbouring threads take neighbouring rows.
GeneratedKernel rows_kernel(const Compute& compute, const Buffers& buffers, bool early) {
  const Loop loop = collapse(*compute.loop, buffers);
  const Shape kept(loop.domain.begin(), loop.domain.end() - 1);
  const std::int64_t rows = count_of(kept);
  const bool across = std::any_of(loop.ops.begin(), loop.ops.end(), [&](const Op& op) {
    return op.kind == Op::Kind::Load && (op.axes >> kept.size()) != 0 &&
           step_along(loop, address_of(loop.ops, op.args, buffers[op.buffer]), kept.size() - 1) == 1;
  });
  const std::int64_t lanes = across || loop.domain.back() < kWarp ? 1 : kWarp;
  const Geometry geometry{{std::min(ceil_div(rows * lanes, kThreads), kMostBlocks), 1, 1}, {kThreads, 1, 1}};

  Builder builder(loop.domain);
  std::vector<OpId> coordinates = builder.unflatten(builder.axis(0, {0, rows}), kept);
  coordinates.push_back(builder.axis(1, {0, loop.domain.back()}));
  Rewriter(loop, builder, coordinates).copy_all();
  const std::vector<Reduction> reductions = builder.loop().reductions;
  KernelWriter kernel(buffers, early);
  OpWriter ops(kernel, builder);
  ops.write_all([](const Op& op) { return op.kind == Op::Kind::Total; });
  const std::string_view index = fits_int(loop.points() * 2 + kThreads) ? "int" : "i64";
  kernel.line("for ({0} a0 = (i64(blockIdx.x) * {1} + threadIdx.x) / {2}; a0 < {3}; a0 += {0}(gridDim.x) * {4}) {{",
              index, kThreads, lanes, kernel.size(rows, index == "i64"), kThreads / lanes);
  for (std::size_t each = 0; each < reductions.size(); ++each) {
    kernel.line("auto total{} = {};", each,
                literal(identity_of(reductions[each].reducer, builder[reductions[each].value].type)));
  }
  kernel.line("#pragma unroll 4\nfor ({} a1 = threadIdx.x % {}; a1 < {}; a1 += {}) {{", index, lanes,
              loop.domain.back(), lanes);
  ops.write_all([](const Op& op) { return op.can_fail(); });
  for (std::size_t each = 0; each < reductions.size(); ++each) {
    const std::string value = ops(reductions[each].value);
    kernel.line("total{0} = combine<{1}, decltype(total{0})>(total{0}, {2});", each,
                reducer_name(reductions[each].reducer), value);
  }
  kernel.line("}}");
  for (std::size_t each = 0; each < reductions.size(); ++each) {
    if (lanes > 1) kernel.line("total{0} = reduce_warp<{1}>(total{0});", each, reducer_name(reductions[each].reducer));
    kernel.line("if (threadIdx.x % {} == 0) ({})[a0] = total{};", lanes, ops.address(reductions[each].buffer, {}),
                each);
  }
  kernel.line("}}");
  return std::move(kernel).finish(geometry);
}

}  // namespace mudarun
