#include <algorithm>

#include "base/text.h"
#include "codegen/kernel_writer.h"
#include "schedule/march.h"

namespace mudarun {
namespace {

// Stores are written together, and so packed, until one may overwrite another.
std::vector<std::string> store_statements(const Loop& loop, OpWriter& ops) {
  std::vector<std::string> statements;
  auto first = loop.stores.begin();
  for (auto store = first; store != loop.stores.end(); ++store) {
    if (std::none_of(first, store, [&](const Store& earlier) { return may_meet(loop, earlier, *store); })) continue;
    statements.push_back(ops.stores({first, store}));
    first = store;
  }
  statements.push_back(ops.stores({first, loop.stores.end()}));
  return statements;
}

void write_stretch(const MarchSchedule::Stretch& stretch, KernelWriter& kernel) {
  Builder builder(stretch.loop);
  OpWriter ops(kernel, builder, true);
  kernel.line("{{");
  std::vector<std::string> registers;
  for (const MarchSchedule::Carry& carry : stretch.carries) {
    const std::string first = ops(carry.first);
    kernel.line("{} {} = {};", name_of(builder[carry.load].type), registers.emplace_back(kernel.fresh_name()), first);
  }
  kernel.line("#pragma unroll 1\nfor (int stride = 0; stride < {}; ++stride) {{", kernel.size(stretch.strides, false));
  ops.bind_counter("stride");
  for (std::size_t at = 0; at < registers.size(); ++at) {
    const std::string current = kernel.fresh_name();
    kernel.line("const auto {} = {};", current, registers[at]);
    ops.bind(stretch.carries[at].load, current);
  }
  // The next stride's loads go first, so that they are in flight while this one computes.
  for (const MarchSchedule::Carry& carry : stretch.carries) {
    if (stretch.strides > 1 && builder[carry.next].kind == Op::Kind::Load) ops(carry.next);
  }
  ops.write_all([](const Op& op) { return op.can_fail() && !op.is_inner(); });
  std::vector<std::string> effects = store_statements(stretch.loop, ops);
  for (std::size_t at = 0; at < registers.size() && stretch.strides > 1; ++at)
    effects.push_back(fmt::format("{} = {};", registers[at], ops(stretch.carries[at].next)));
  kernel.line("{}\n}}\n}}", join(effects, "\n"));
}

}  // namespace

GeneratedKernel write_kernel(const MarchSchedule& schedule, KernelWriter kernel) {
  const std::int64_t columns = schedule.stretches.front().loop.points();
  const bool wide = !fits_int(columns);
  // Threads beyond the last column leave at once, so those of a warp cannot share work.
  kernel.whole_warps = false;
  kernel.line("const {0} a0 = {0}(blockIdx.x) * {1} + threadIdx.x;", wide ? "i64" : "int", schedule.geometry.block[0]);
  kernel.line("if (a0 >= {}) return;", kernel.size(columns, wide));
  for (const MarchSchedule::Stretch& stretch : schedule.stretches) write_stretch(stretch, kernel);
  return std::move(kernel).finish(schedule.geometry);
}

}  // namespace mudarun
