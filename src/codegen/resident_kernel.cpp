#include <algorithm>
#include <map>

#include "base/text.h"
#include "codegen/kernel_writer.h"
#include "schedule/resident.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

class ResidentKernel {
 public:
  ResidentKernel(const ResidentSchedule& schedule, KernelWriter kernel)
      : schedule_(schedule), kernel_(std::move(kernel)) {
    kernel_.block_threads = schedule.threads;
  }

  GeneratedKernel write(const FusedLoop& fused) && {
    kernel_.line("const int thread = threadIdx.x;");
    for (const BufferId buffer : schedule_.mirrored) mirror(buffer);
    if (fused.flag) kernel_.line("__shared__ bool stopped;\nif (thread == 0) stopped = false;");
    kernel_.line("__syncthreads();");
    const bool wide = !fits_int(fused.count);
    kernel_.line("for ({} pass = 0; pass < {}; ++pass) {{", wide ? "i64" : "int", kernel_.size(fused.count, wide));
    if (fused.flag) write_exit(*fused.flag);
    for (const ResidentSchedule::Stage& stage : schedule_.stages) write_stage(stage);
    kernel_.line("}}");
    return std::move(kernel_).finish({{1, 1, 1}, {schedule_.threads, 1, 1}});
  }

 private:
  // A `while` may be endless, so it also ends when the run fails or is stopped. The barrier keeps the flag as it is
  // until every thread has read it.
  void write_exit(BufferId flag) {
    kernel_.line("if (!*{}) break;", kernel_.pointer(flag, 0).first);
    kernel_.line("if (thread == 0 && (pass + 1) % {} == 0) stopped = has_failed({});", tuning::kPassesPerFailureCheck,
                 kernel_.failure());
    kernel_.line("__syncthreads();\nif (stopped) break;");
  }

  void mirror(BufferId buffer) {
    const std::int64_t count = count_of(kernel_.buffers[buffer].shape);
    const std::string copy = kernel_.shared_array(kernel_.buffers[buffer].type, count);
    const std::string original = originals_[buffer] = kernel_.pointer(buffer, 0).first;
    kernel_.line("for (int at = thread; at < {}; at += {}) {}[at] = {}[at];", count, schedule_.threads, copy, original);
    kernel_.redirect(buffer, copy);
  }

  // "v2[a0] = p1[a0] = " for a mirrored buffer.
  std::string assignment(OpWriter& ops, BufferId buffer, const Linear& position, const std::string& further = "") {
    const auto original = originals_.find(buffer);
    std::string own = fmt::format("*({}{}) = ", ops.address(buffer, position), further);
    if (original == originals_.end()) return own;
    return fmt::format("{}{}[{}{}] = ", own, original->second, ops.linear(position), further);
  }

  std::string store_statement(OpWriter& ops, const Store& store) {
    if (!originals_.contains(store.buffer)) return ops.stores({&store, 1});
    const std::string mask = store.mask ? fmt::format("if ({}) ", ops(*store.mask)) : "";
    const std::string value = ops(store.value);
    return mask + assignment(ops, store.buffer, ops.position_of(store.buffer, store.index)) + value + ";";
  }

  // Writes the values of the stores that happen once, or of the others, and gives their statements.
  std::vector<std::string> store_statements(OpWriter& ops, const Loop& loop, bool once) {
    std::vector<std::string> statements;
    for (const Store& store : loop.stores) {
      if (loop.happens_once(store) == once) statements.push_back(store_statement(ops, store));
    }
    return statements;
  }

  // Only the thread that stores a single value reads what it comes from, since the store may overwrite that.
  void write_single_stores(OpWriter& ops, const Loop& loop) {
    if (std::ranges::none_of(loop.stores, [&](const Store& store) { return loop.happens_once(store); })) return;
    kernel_.line("if (a0 == 0) {{");
    kernel_.line("{}\n}}", join(store_statements(ops, loop, true), "\n"));
  }

  void write_stage(const ResidentSchedule::Stage& stage) {
    const Loop& loop = stage.loop;
    Builder builder(loop);
    OpWriter ops(kernel_, builder);
    ops.bind_counter("pass");
    kernel_.line("{{");
    ops.write_all([](const Op& op) { return op.kind == Op::Kind::Total && op.number > 1; });
    std::vector<std::string> totals;
    for (const Reduction& reduction : loop.reductions)
      kernel_.line("auto {} = {};", totals.emplace_back(kernel_.fresh_name()), identity(loop, reduction));
    const std::int64_t groups = schedule_.threads / stage.group;
    // Whole warps go through a point's Reduce ops, so a group that has no point repeats the last one.
    const std::int64_t end = stage.group > 1 ? round_up(loop.points(), kWarp / stage.group) : loop.points();
    // Without stores between them, the loads of several points can be in flight together.
    if (loop.stores.empty() && end > groups) kernel_.line("#pragma unroll {}", tuning::kMostUnrolledUnits);
    kernel_.line("for (int at = thread / {}; at < {}; at += {}) {{", stage.group, shareable(end), groups);
    kernel_.line("const int a0 = at < {0} ? at : {0} - 1, a{1} = thread % {2};", shareable(loop.points()), kLaneAxis,
                 stage.group);
    ops.in_scope([&] {
      ops.write_all([](const Op& op) { return (op.can_fail() || op.kind == Op::Kind::Reduce) && !op.is_inner(); });
      std::vector<std::string> effects = store_statements(ops, loop, false);
      for (std::size_t each = 0; each < totals.size(); ++each) {
        effects.push_back(fmt::format("{0} = combine<{1}, decltype({0})>({0}, {2});", totals[each],
                                      reducer_name(loop.reductions[each].reducer), ops(loop.reductions[each].value)));
      }
      if (stage.group > 1) kernel_.line("__syncwarp();");
      kernel_.line("if (at == a0 && a{} == 0) {{", kLaneAxis);
      write_single_stores(ops, loop);
      kernel_.line("{}\n}}\n}}", join(effects, "\n"));
    });
    for (std::size_t each = 0; each < totals.size(); ++each)
      write_total(ops, loop, loop.reductions[each], totals[each]);
    kernel_.line("}}\n__syncthreads();");
  }

  // The first partial result is the whole, and the others change nothing.
  void write_total(OpWriter& ops, const Loop& loop, const Reduction& reduction, const std::string& total) {
    const std::string none = identity(loop, reduction);
    const std::string shared = kernel_.shared_array(loop.ops[reduction.value].type, schedule_.threads / kWarp);
    kernel_.line("{0} = reduce_by_warps<{1}, {2}>({0}, {3}, {4}, thread);", total, reducer_name(reduction.reducer),
                 schedule_.threads, none, shared);
    kernel_.line("if (thread < {}) {}thread == 0 ? {} : {};", loop.partials(),
                 assignment(ops, reduction.buffer, {}, " + thread"), total, none);
  }

  static std::string identity(const Loop& loop, const Reduction& reduction) {
    return literal(identity_of(reduction.reducer, loop.ops[reduction.value].type));
  }

  const ResidentSchedule& schedule_;
  KernelWriter kernel_;
  std::map<BufferId, std::string> originals_;  // the parameter that points to each mirrored buffer
};

}  // namespace

GeneratedKernel write_kernel(const ResidentSchedule& schedule, const FusedLoop& fused, KernelWriter kernel) {
  return ResidentKernel(schedule, std::move(kernel)).write(fused);
}

}  // namespace mudarun
