#include "schedule/march.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ir/collapse.h"
#include "ir/columns.h"
#include "ir/cost.h"
#include "schedule/loop_schedule.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

bool any_in_cone(const std::vector<Op>& ops, const std::vector<OpId>& roots, bool (*holds)(const Op&)) {
  const std::vector<OpId> cone = cone_of(ops, roots);
  return std::any_of(cone.begin(), cone.end(), [&](OpId id) { return holds(ops[id]); });
}

bool moves(const std::vector<Op>& ops, const std::vector<OpId>& index) {
  return any_in_cone(ops, index, [](const Op& op) { return op.kind == Op::Kind::Counter; });
}

// Whether the address is known a stride ahead.
bool is_foreseeable(const std::vector<Op>& ops, const Op& load) {
  return !load.is_inner() && !any_in_cone(ops, load.args, [](const Op& op) { return op.reads() || op.can_fail(); });
}

// `passes` passes from `first` on, and as many again in each further stride.
Loop stride_of(const FusedLoop& fused, std::int64_t first, std::int64_t passes, std::int64_t strides) {
  const Loop& pass = fused.stages->front();
  Builder builder(domain_of({pass.points()}));
  const std::vector<OpId> column = builder.unflatten(builder.point({pass.points()}).front(), pass.domain);
  for (std::int64_t at = 0; at < passes; ++at) {
    append_in_order(builder, pass, column, [&](const Op& op, Rewriter&) -> std::optional<OpId> {
      if (op.kind != Op::Kind::Counter) return std::nullopt;
      return builder.affine(builder.counter(fused.repeat, strides), passes, first + at);
    });
  }
  return std::move(builder).finish();
}

std::int64_t moving_bytes(const Loop& loop) {
  std::int64_t bytes = 0;
  for (const Op& op : loop.ops)
    bytes += op.kind == Op::Kind::Load && moves(loop.ops, op.args) ? size_bytes(op.type) : 0;
  return bytes;
}

// How many passes load one pack of neighbouring elements between them.
std::int64_t pack_of_passes(const Loop& pass, const Buffers& buffers) {
  std::int64_t pack = 1;
  for (const Op& op : pass.ops) {
    if (op.kind != Op::Kind::Load) continue;
    for (const auto& [term, step] : address_of(pass.ops, op.args, buffers[op.buffer]).terms) {
      if (pass.ops[term].kind == Op::Kind::Counter && std::abs(step) == 1)
        pack = std::max(pack, tuning::kPackBytes / size_bytes(op.type));
    }
  }
  return pack;
}

std::int64_t passes_in_a_stride(const FusedLoop& fused, const Buffers& buffers, const Machine& machine) {
  const Loop& pass = fused.stages->front();
  // What one pass loads anew, as against taking it from the pass before.
  const std::int64_t fresh =
      moving_bytes(stride_of(fused, 0, 2, std::max<std::int64_t>(fused.count / 2, 2))) - moving_bytes(pass);
  const bool waits = fresh > 0 && pass.points() < tuning::kFewThreads * machine.multiprocessors;
  const std::int64_t wanted =
      waits ? std::min(tuning::kMarchAheadBytes / fresh, tuning::kMostMarchStride) : tuning::kWideMarchStride;
  const auto fitting = static_cast<std::int64_t>(tuning::kMostMarchCode / (code_size(pass) + 1));
  const std::int64_t most = std::clamp<std::int64_t>(std::min(wanted, fitting), 1, fused.count);
  // Where passes run along memory, each stride starts at the same place in a pack.
  const std::int64_t pack = std::min(pack_of_passes(pass, buffers), power_of_two_below(most));
  // A stride that divides the loop needs no second copy of the code for the passes that are left.
  for (std::int64_t passes = most; 3 * passes >= 2 * most; --passes) {
    if (fused.count % passes == 0 && passes % pack == 0) return passes;
  }
  return round_down(most, pack);
}

class StretchMaker {
 public:
  StretchMaker(Loop stride, std::int64_t repeat, std::int64_t strides)
      : stride_(std::move(stride)), builder_(stride_), repeat_(repeat), strides_(strides) {}

  MarchSchedule::Stretch make(std::int64_t passes) && {
    std::vector<MarchSchedule::Carry> carries;
    const OpId counter = builder_.counter(repeat_, strides_);
    Rewriter first = with_counter(builder_.index(0));
    Rewriter next = with_counter(builder_.affine(counter, 1, 1));
    for (OpId id = 0; id < stride_.ops.size(); ++id) {
      const Op& op = stride_.ops[id];
      if (op.kind != Op::Kind::Load) continue;
      if (is_foreseeable(stride_.ops, op)) {
        carries.push_back({id, first(id), load_after(builder_, op, next(op.args), stride_.stores)});
      } else {
        through_memory_.insert(op.buffer);
      }
    }
    store_at_the_end(counter);
    return {std::move(builder_.loop()), passes, strides_, std::move(carries)};
  }

 private:
  Rewriter with_counter(OpId value) {
    return {stride_, builder_, {}, [value](const Op& op, Rewriter&) {
              return op.kind == Op::Kind::Counter ? std::optional(value) : std::nullopt;
            }};
  }

  // An element that every stride overwrites, and that is read only from registers, is stored by the last one alone.
  void store_at_the_end(OpId counter) {
    for (const Store& store : stride_.stores) {
      if (store.mask || any_in_cone(stride_.ops, store.index,
                                    [](const Op& op) { return op.kind == Op::Kind::Counter || op.reads(); }))
        through_memory_.insert(store.buffer);
    }
    const OpId is_last = builder_.inside(counter, {strides_ - 1, strides_});
    for (Store& store : builder_.loop().stores) {
      if (strides_ > 1 && !through_memory_.contains(store.buffer)) store.mask = is_last;
    }
  }

  const Loop stride_;
  Builder builder_;  // the stride's ops under their own ids, and those of the carries
  std::int64_t repeat_;
  std::int64_t strides_;
  std::set<BufferId> through_memory_;
};

}  // namespace

bool marches(const FusedLoop& fused) {
  return !fused.flag && fused.stages->size() == 1 && have_own_columns(*fused.stages) &&
         extent_of_work(fused.stages->front()) <= fused.stages->front().points() * tuning::kLongestShortAxis;
}

MarchSchedule schedule_march(const FusedLoop& fused, const Buffers& buffers, const Machine& machine) {
  MarchSchedule schedule;
  const auto add_stretch = [&](std::int64_t first, std::int64_t passes, std::int64_t strides) {
    schedule.stretches.push_back(
        StretchMaker(stride_of(fused, first, passes, strides), fused.repeat, strides).make(passes));
  };
  const std::int64_t passes = passes_in_a_stride(fused, buffers, machine);
  add_stretch(0, passes, fused.count / passes);
  if (const std::int64_t left = fused.count % passes; left > 0) add_stretch(fused.count - left, left, 1);
  // Small blocks spread few columns over all multiprocessors.
  const std::int64_t columns = fused.stages->front().points();
  const std::int64_t threads =
      std::clamp(round_down(columns / (4 * machine.multiprocessors), kWarp), kWarp, tuning::kThreads);
  schedule.geometry = {{ceil_div(columns, threads), 1, 1}, {threads, 1, 1}};
  return schedule;
}

std::string describe(const MarchSchedule& schedule) {
  const MarchSchedule::Stretch& main = schedule.stretches.front();
  return fmt::format("march: {} columns, {} strides of {} passes, {} values carried, {} blocks of {} threads",
                     main.loop.points(), main.strides, main.passes, main.carries.size(), schedule.geometry.grid[0],
                     schedule.geometry.block[0]);
}

}  // namespace mudarun
