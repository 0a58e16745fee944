#include "schedule/sweep_cost.h"

#include <cmath>
#include <set>

#include "base/rounding.h"
#include "ir/cost.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

using Field = SweepLayout::Field;

// Of a multiprocessor.
constexpr std::int64_t kRegisters = 1 << 16;
constexpr std::int64_t kResidentThreads = 2048;
constexpr std::int64_t kSharedBytes = 224 << 10;
constexpr double kThreadsIssued = 128;  // in a cycle

constexpr std::int64_t kMostRegisters = 255;  // of a thread
constexpr std::int64_t kRegisterGranule = 8;

double real(std::int64_t count) { return static_cast<double>(count); }
std::int64_t words_of(Type type) { return ceil_div(size_bytes(type), 4); }
std::int64_t words_of(const Field& field) { return ceil_div(field.components * size_bytes(field.type), 4); }

// Bounds overlap only in part, so two that are alike take longer than either.
double soft_maximum(std::initializer_list<double> bounds) {
  double sum = 0;
  for (const double bound : bounds) sum += bound * bound * bound;
  return std::cbrt(sum);
}

double memory_cycles(double moved_bytes, double distinct_bytes, const Machine& machine) {
  const double rate =
      distinct_bytes <= tuning::kCachedBytes ? tuning::kCacheBytesPerCycle : tuning::kMemoryBytesPerCycle;
  return moved_bytes / rate / machine.multiprocessors;
}

// For each point. Operations on 64 bits take two turns.
std::int64_t work_of(const Op& op) {
  if (op.axes == 0) return 0;
  if (op.kind == Op::Kind::Load) return tuning::kDirectLoadCost;
  return op.type == Type::Bool && op.operation == Operation::BitAnd ? 0 : cost_of(op) * words_of(op.type);
}

// The most words of the newest planes that are in use at once, for each point.
std::int64_t most_live_words(const SweepLayout& layout) {
  std::set<std::size_t> live;
  std::int64_t words = 0;
  std::int64_t most = 0;
  for (auto stage = layout.stages.rbegin(); stage != layout.stages.rend(); ++stage) {
    for (const auto& [id, tap] : stage->taps) {
      if (tap.age == 0 && live.insert(tap.field).second) words += words_of(layout.fields[tap.field]);
    }
    most = std::max(most, words);
    for (const std::optional<std::size_t> output : stage->outputs) {
      if (output && live.erase(*output) > 0) words -= words_of(layout.fields[*output]);
    }
  }
  return most;
}

}  // namespace

SweepCost::SweepCost(const SweepLayout& layout, std::int64_t rows) : kept_words_(most_live_words(layout)) {
  for (const SweepLayout::Stage& stage : layout.stages) {
    if (!stage.active) add_stage(layout, stage, rows);
  }
  for (std::size_t at = 0; at < layout.fields.size(); ++at) {
    const Field& field = layout.fields[at];
    kept_words_ += field.depth * words_of(field);
    input_words_ += field.is_input ? words_of(field) : 0;
    if (!field.is_input && field.zeroed != ByRole<bool>{}) work_ += words_of(field);
    if (field.is_input || field.is_stored) in_memory_.push_back(at);
  }
}

void SweepCost::add_stage(const SweepLayout& layout, const SweepLayout::Stage& stage, std::int64_t rows) {
  for (OpId id = 0; id < stage.loop.ops.size(); ++id)
    work_ += stage.taps.contains(id) ? 0 : work_of(stage.loop.ops[id]);
  const std::int64_t exchanged = shuffles_ + shared_words_;
  for (const auto& [key, window] : windows_of(stage, rows)) {
    const Field& field = layout.fields[key.field];
    for (const auto& [row, sides] : window.rows) {
      shuffles_ += (sides.left + sides.right) * words_of(field.type);
      shared_words_ += row < 0 || row >= rows ? words_of(field) : 0;
    }
  }
  waits_ += shuffles_ + shared_words_ > exchanged ? 1 : 0;
  direct_stages_ += stage.loads_directly ? 1 : 0;
}

std::int64_t SweepCost::instructions(const SweepSchedule& schedule) const {
  const SweepTile& tile = schedule.tile;
  // Each word of a rim is written about as often as it is read.
  std::int64_t count = tile.rows * tile.pack * work_ + tuning::kShuffleCost * shuffles_ +
                       2 * shared_words_ * tile.pack + tuning::kStageCost * std::ssize(schedule.layout.stages);
  for (const std::size_t field : in_memory_) {
    // Unaligned, each of a thread's elements is an access, and each access spans the cache lines of the whole row.
    const std::int64_t words = tile.pack * words_of(schedule.layout.fields[field]);
    const std::int64_t cost =
        schedule.aligned[field] ? tuning::kAccessCost : tile.pack * std::max(tuning::kAccessCost, words);
    count += tile.rows * (tuning::kRowAccessCost + cost);
  }
  return count;
}

std::int64_t SweepCost::registers(const SweepSchedule& schedule) const {
  const SweepTile& tile = schedule.tile;
  // An unrolled walk overlaps the work of its planes, which takes a quarter more.
  const std::int64_t words = tile.rows * tile.pack * (kept_words_ + tile.ahead * input_words_ + 1);
  return round_up(tuning::kSweepBaseRegisters + words + (tile.unroll > 1 ? words / 4 : kRegisterGranule),
                  kRegisterGranule);
}

double SweepCost::cycles(const SweepSchedule& schedule, const Machine& machine) const {
  const SweepLayout& layout = schedule.layout;
  const SweepTile& tile = schedule.tile;
  const std::int64_t threads = volume(schedule.geometry.block);
  const std::int64_t allowed = std::min(kMostRegisters, kRegisters / threads);
  const std::int64_t needed = registers(schedule);
  const std::int64_t resident =
      std::min({kRegisters / (threads * std::min(needed, allowed)), kResidentThreads / threads,
                kSharedBytes / std::max<std::int64_t>(schedule.shared_bytes, 1)});
  const std::int64_t blocks = ceil_div(volume(schedule.geometry.grid), machine.multiprocessors);  // of the busiest
  const double walked = real(schedule.walked());
  const std::int64_t moves =
      layout.has(kPlanes) && !layout.has(kRows) && tile.unroll == 1 ? tile.pack * kept_words_ : 0;
  const double per_plane = real(instructions(schedule) + moves);

  double moved_bytes = 0;
  double distinct_bytes = 0;
  for (const std::size_t at : in_memory_) {
    const Field& field = layout.fields[at];
    double bytes = field.unused ? 0 : real(field.components * size_bytes(field.type));
    for (const Role role : kRoles) bytes *= real(field.range(role).meet(layout.stored[role]).size());
    distinct_bytes += bytes;
    for (const Role role : kRoles) {
      // Neighbouring tiles run at about the same time, so the cache serves much of what they both read.
      const double missed = role == kPlanes ? 1 : tuning::kHaloMisses;
      const std::int64_t halo = std::max<std::int64_t>(field.before[role] + field.after[role], 0);
      if (field.is_input && schedule.tiles[role] > 1) bytes *= 1 + missed * real(halo) / real(schedule.useful[role]);
    }
    moved_bytes += bytes;
  }
  const double imbalance = real(blocks * machine.multiprocessors) / real(volume(schedule.geometry.grid));
  const double moving = memory_cycles(moved_bytes, distinct_bytes, machine) * std::sqrt(imbalance);
  const double warps = real(std::min(blocks, resident) * threads) / kThreadsIssued;  // of each scheduler
  const double long_code = std::max(real(tile.unroll) * per_plane / tuning::kFreeSweepCode - 1, 0.0);
  const double stalls = tuning::kStallShare / warps + tuning::kLongCodeShare * long_code;
  const double issuing = real(blocks * threads) * walked * per_plane / kThreadsIssued * (1 + stalls);
  // A lone block without a walk cannot load while it computes.
  const double apart = !layout.has(kPlanes) && resident == 1 ? std::min(moving, issuing) : 0;
  const double barriers = !layout.has(kRows) ? 0 : layout.has(kPlanes) ? 1 : real(waits_);
  const double chain = per_plane * std::max(1.0, tuning::kDependentCycles / real(tile.rows * tile.pack)) +
                       real(waits_) * tuning::kExchangeCycles + barriers * tuning::kBarrierCycles +
                       real(direct_stages_) * tuning::kLoadCycles;
  const double step = tile.ahead > 0 ? std::max(chain, tuning::kLoadCycles / real(tile.ahead)) : chain;
  const double waiting = real(ceil_div(blocks, resident)) * (walked * step + 2 * tuning::kLoadCycles);
  const double spills = needed > allowed ? tuning::kSpillPenalty * real(needed) / real(allowed) : 1;
  return tuning::kLaunchCycles + spills * (soft_maximum({moving, issuing, waiting}) + apart);
}

double plain_cycles(const Loop& loop, const Buffers& buffers, const Machine& machine) {
  std::map<std::pair<BufferId, bool>, double> touched;
  std::set<std::pair<BufferId, std::vector<OpId>>> rows;
  const auto touch = [&](BufferId buffer, bool writes, const Box& box) {
    double& bytes = touched[{buffer, writes}];
    bytes = std::max(bytes, real(std::min(count_of(box), loop.points()) * size_bytes(buffers[buffer].type)));
  };
  std::int64_t work = 0;
  for (const Op& op : loop.ops) {
    work += work_of(op);
    if (op.kind != Op::Kind::Load || op.axes == 0) continue;
    touch(op.buffer, false, op.window);
    rows.insert({op.buffer, {op.args.begin(), op.args.end() - 1}});
  }
  const double reread_rows = real(std::ssize(rows) - std::ssize(touched));
  for (const Store& store : loop.stores) touch(store.buffer, true, store.box);
  double bytes = 0;
  for (const auto& each : touched) bytes += each.second;
  const double moving = memory_cycles(bytes * (1 + tuning::kRereadShare * reread_rows), bytes, machine);
  const double issuing = real(loop.points()) * real(work) / kThreadsIssued / machine.multiprocessors;
  return tuning::kLaunchCycles + soft_maximum({moving, issuing, 2 * tuning::kLoadCycles});
}

}  // namespace mudarun
