#include "schedule/resident.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "ir/collapse.h"
#include "ir/cost.h"
#include "ir/rewriter.h"
#include "ir/rows.h"
#include "schedule/loop_schedule.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

// As many lanes for each point as the block has to spare and the Reduce ops can use.
std::int64_t group_for(const Loop& loop) {
  std::int64_t longest = 1;
  for (const Op& op : loop.ops) {
    if (op.kind == Op::Kind::Reduce && !op.is_inner()) longest = std::max(longest, op.window[0].size());
  }
  // A group without a point of its own repeats the last one, which must not fail the run.
  if (loop.can_fail()) return 1;
  const std::int64_t most = std::clamp<std::int64_t>(std::min(kMostThreads / loop.points(), longest / 2), 1, kWarp);
  return power_of_two_below(most);
}

// How often one point evaluates the op.
std::int64_t repeats_of(const Loop& loop, const Op& op) {
  std::int64_t repeats = 1;
  for (std::uint32_t axes = op.axes & kInnerAxes; axes != 0; axes &= axes - 1) {
    std::int64_t longest = 1;
    for (const Op& other : loop.ops) {
      if (other.kind == Op::Kind::Reduce && other.number == std::countr_zero(axes))
        longest = std::max(longest, other.window[0].size());
    }
    repeats = std::min(repeats * longest, kMostBlocks);
  }
  return repeats;
}

double time_in_block(const Loop& loop) {
  double own = 0;
  double shared = 0;  // by the point's group
  for (const Op& op : loop.ops)
    (op.is_inner() ? shared : own) += static_cast<double>(cost_of(op) * repeats_of(loop, op));
  own += static_cast<double>(loop.stores.size());
  const auto group = static_cast<double>(group_for(loop));
  const double latency = (own + shared / group) * tuning::kDependentOpTime;
  const double work = (own * group + shared) * static_cast<double>(loop.points()) / tuning::kBlockOpsPerTime;
  return tuning::kBarrierTime + tuning::kBlockReductionTime * static_cast<double>(loop.reductions.size()) +
         std::max(latency, work);
}

bool only_copies(const Loop& loop) {
  return loop.reductions.empty() && !loop.domain.empty() &&
         std::all_of(loop.stores.begin(), loop.stores.end(),
                     [&](const Store& store) { return loop.ops[store.value].kind == Op::Kind::Load; });
}

// Each point of a stage reduces its row for itself, so another point must not be overwriting that row meanwhile.
bool overwrites_its_rows(const Loop& loop) {
  const auto is_overwritten = [&](const Op& op) {
    return op.kind == Op::Kind::Load && op.is_inner() && std::ranges::any_of(loop.stores, [&](const Store& store) {
             return store.buffer == op.buffer && overlap(store.box, op.window);
           });
  };
  return row_axes(loop) < loop.domain.size() && std::ranges::any_of(loop.ops, is_overwritten);
}

// The Reduce op, with its positions dealt out to the lanes of a group.
OpId by_group(const Op& reduce, std::int64_t group, Rewriter& copy) {
  Builder& builder = copy.target();
  const Range positions = reduce.window[0];
  const OpId lane = builder.axis(kLaneAxis, {0, group});
  const OpId step = builder.inner_axis(ceil_div(positions.size(), group), copy.axes_around(reduce));
  const OpId position = builder.flatten({step, lane}, {0, group});
  const OpId term = builder.select(builder.inside(position, positions),
                                   copy.body_at(reduce, builder.clamp(position, positions)).front(),
                                   builder.constant(identity_of(reduce.reducer, reduce.type)));
  return builder.reduce(reduce.reducer, lane, {builder.reduce(reduce.reducer, step, {term})});
}

// `totalled` are the buffers in whose first partial result an earlier stage has left the whole of a reduction.
ResidentSchedule::Stage stage_of(const Loop& loop, const std::set<BufferId>& totalled) {
  const std::int64_t group = group_for(loop);
  Builder builder(domain_of({loop.points()}));
  const std::vector<OpId> point = builder.unflatten(builder.point({loop.points()}).front(), loop.domain);
  Rewriter(loop, builder, point, [&](const Op& op, Rewriter& copy) -> std::optional<OpId> {
    if (op.kind == Op::Kind::Total && totalled.contains(op.buffer))
      return builder.total(op.reducer, op.buffer, op.type, 1);
    if (op.kind == Op::Kind::Reduce && !op.is_inner() && group > 1) return by_group(op, group, copy);
    return std::nullopt;
  }).copy_all();
  return {std::move(builder).finish(), group};
}

// Of the buffers that the stages both write and read, as many as fit, smallest first.
std::vector<BufferId> worth_mirroring(const FusedLoop& fused, const Buffers& buffers) {
  std::set<BufferId> read;
  std::set<BufferId> written;
  std::set<BufferId> added_to;
  if (fused.flag) read.insert(*fused.flag);
  for (const Loop& loop : *fused.stages) {
    std::vector<Access> accesses;
    append_accesses(loop, accesses);
    for (const Access& access : accesses) (access.writes ? written : read).insert(access.buffer);
    for (const Store& store : loop.stores) {
      if (store.accumulates) added_to.insert(store.buffer);
    }
  }
  std::vector<BufferId> wanted;
  std::copy_if(written.begin(), written.end(), std::back_inserter(wanted),
               [&](BufferId id) { return read.contains(id) && !added_to.contains(id); });
  std::stable_sort(wanted.begin(), wanted.end(),
                   [&](BufferId a, BufferId b) { return buffers[a].bytes() < buffers[b].bytes(); });
  std::int64_t bytes = 0;
  const auto too_many = std::find_if(wanted.begin(), wanted.end(), [&](BufferId id) {
    bytes += buffers[id].bytes();
    return bytes > tuning::kMostResidentBytes;
  });
  return {wanted.begin(), too_many};
}

}  // namespace

bool suits_one_block(std::span<const Loop> stages, std::int64_t overhead) {
  const auto hinders_fusion = [](const Op& op) {
    return op.kind == Op::Kind::Counter || op.kind == Op::Kind::Total || op.kind == Op::Kind::Reduce;
  };
  double time = 0;
  std::int64_t kernels = 0;
  bool fuses = true;  // across passes, once the loop is unrolled
  for (const Loop& stage : stages) {
    if (stage.partials() > kWarp || stage.run() > 1 || overwrites_its_rows(stage)) return false;
    time += time_in_block(stage);
    // Unrolled passes take turns in their storage, and need no copy.
    kernels += only_copies(stage) ? 0 : 1;
    fuses = fuses && std::none_of(stage.ops.begin(), stage.ops.end(), hinders_fusion);
  }
  return time <= static_cast<double>(
                     overhead + kernels * (fuses && overhead == 0 ? tuning::kFusedLaunchTime : tuning::kLaunchTime));
}

ResidentSchedule schedule_resident(const FusedLoop& fused, const Buffers& buffers) {
  ResidentSchedule schedule{.stages = {}, .mirrored = worth_mirroring(fused, buffers)};
  std::set<BufferId> totalled;
  std::int64_t most = kMostThreads;
  for (const Loop& loop : *fused.stages) {
    const ResidentSchedule::Stage& stage = schedule.stages.emplace_back(stage_of(collapse(loop, buffers), totalled));
    for (const Store& store : loop.stores) totalled.erase(store.buffer);
    for (const Reduction& reduction : loop.reductions) totalled.insert(reduction.buffer);
    schedule.threads = std::max(schedule.threads, round_up(loop.points() * stage.group, kWarp));
    if (code_size(loop) > tuning::kMostCodeOfFullBlock) most = kMostThreads / 2;
  }
  schedule.threads = std::min(schedule.threads, most);
  return schedule;
}

std::string describe(const ResidentSchedule& schedule) {
  return fmt::format("resident: {} stages in one block of {} threads, {} buffers in shared memory",
                     schedule.stages.size(), schedule.threads, schedule.mirrored.size());
}

}  // namespace mudarun
