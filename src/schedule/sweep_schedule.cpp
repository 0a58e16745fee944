#include "schedule/sweep_schedule.h"

#include <fmt/core.h>

#include <utility>

#include "base/rounding.h"
#include "schedule/loop_schedule.h"
#include "schedule/sweep_cost.h"
#include "schedule/sweep_interior.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

using Field = SweepLayout::Field;
using Rim = SweepSchedule::Rim;

// What a block may have. Only the largest GPU of each generation has more than 99 KiB.
std::int64_t most_shared_bytes(const Machine& machine) {
  const bool is_large = machine.architecture == 80 || (machine.architecture >= 90 && machine.architecture < 110);
  return (is_large ? 160 : machine.architecture >= 80 ? 96 : 64) << 10;
}

std::vector<std::vector<Role>> choices_of_roles(std::size_t rank) {
  if (rank == 1) return {{kColumns}};
  if (rank == 2) return {{kPlanes, kColumns}, {kRows, kColumns}};
  return {{kPlanes, kRows, kColumns}};
}

bool is_aligned(const Field& field, const SweepLayout& layout, const Buffers& buffers, std::int64_t pack) {
  const std::int64_t run = pack * field.components;
  return !buffers[field.buffer].borrowed && (field.origin[kColumns] - layout.stored[kColumns].low) % pack == 0 &&
         field.size[kColumns] % pack == 0 && field.start % run == 0 && field.strides[kPlanes] % run == 0 &&
         field.strides[kRows] % run == 0;
}

std::map<std::size_t, Rim> rims_of(const SweepLayout& layout, std::int64_t rows) {
  std::map<std::size_t, Rim> rims;
  std::map<std::size_t, Range> ages;
  for (std::size_t at = 0; at < layout.stages.size(); ++at) {
    for (const auto& [id, tap] : layout.stages[at].taps) {
      if (tap.offset[kRows] == 0) continue;
      Rim& rim = rims.try_emplace(tap.field, Rim{layout.has(kPlanes) ? 0 : at, {}}).first->second;
      Range& span = ages.try_emplace(tap.field, Range{tap.age, tap.age + 1}).first->second;
      span = span.join({tap.age, tap.age + 1});
      rim.age = span.low;
      // A slot more than is read lets the fastest thread write the next plane while the slowest still reads.
      rim.slots = layout.has(kPlanes) ? span.size() + 1 : 1;
      for (std::int64_t row = tap.offset[kRows]; row < tap.offset[kRows] + rows; ++row) {
        const std::int64_t own = row - round_down(row, rows);
        if (own != row && std::find(rim.rows.begin(), rim.rows.end(), own) == rim.rows.end()) rim.rows.push_back(own);
      }
    }
  }
  return rims;
}

// Gives the rims their places, in bytes for each thread, and says how many that makes. Without a walk, a place is used
// again once a barrier has followed its last reader.
std::int64_t place_rims(const SweepLayout& layout, std::int64_t pack, std::map<std::size_t, Rim>& rims) {
  struct Tenancy {
    std::int64_t offset;
    std::int64_t bytes;
    std::size_t last_reader;
  };
  std::map<std::size_t, std::size_t> last_readers;
  for (std::size_t at = 0; at < layout.stages.size(); ++at) {
    for (const auto& [id, tap] : layout.stages[at].taps) {
      if (tap.offset[kRows] != 0) last_readers[tap.field] = at;
    }
  }
  std::map<std::size_t, std::vector<std::size_t>> by_stage;
  for (const auto& [field, rim] : rims) by_stage[rim.stage].push_back(field);
  std::vector<Tenancy> places;
  std::int64_t end = 0;
  std::size_t last_barrier = 0;
  for (const auto& [stage, fields] : by_stage) {
    for (const std::size_t field : fields) {
      Rim& rim = rims.at(field);
      const std::int64_t bytes = rim.slots * std::ssize(rim.rows) * pack * layout.fields[field].components *
                                 size_bytes(layout.fields[field].type);
      auto place = std::find_if(places.begin(), places.end(), [&](const Tenancy& each) {
        return each.last_reader < last_barrier && each.bytes >= bytes;
      });
      if (place == places.end()) {
        place = places.insert(place, {end, bytes, 0});
        end += bytes;
      }
      place->last_reader = last_readers.at(field);
      rim.offset_bytes = place->offset;
    }
    last_barrier = stage;
  }
  return end;
}

// Tries every tile on one layout.
class TileSearch {
 public:
  TileSearch(SweepLayout layout, const Buffers& buffers, const Machine& machine)
      : buffers_(buffers), machine_(machine), trial_{std::move(layout)} {
    for (const Field& field : trial_.layout.fields) {
      widest_bytes_ = std::max(widest_bytes_, size_bytes(field.type));
      if (!field.is_input) depth_ = std::max(depth_, field.depth);
    }
  }

  std::optional<SweepSchedule> run() && {
    const SweepLayout& layout = trial_.layout;
    for (std::int64_t rows = 1; rows <= (layout.has(kRows) ? tuning::kMostSweepRows : 1); ++rows) {
      trial_.tile.rows = rows;
      trial_.rims = rims_of(layout, rows);
      const SweepCost cost(layout, rows);
      // Lines of more than one access would collide in the banks of shared memory.
      const std::int64_t most_bytes = (layout.has(kRows) ? 1 : 2) * tuning::kPackBytes;
      for (std::int64_t pack = 1; pack * widest_bytes_ <= most_bytes; pack *= 2) try_pack(pack, cost);
    }
    if (!best_) return std::nullopt;
    trial_.tile = *best_;
    trial_.rims = rims_of(layout, trial_.tile.rows);
    set_pack(trial_.tile.pack);
    cut_across();
    cut_planes();
    for (auto& [field, rim] : trial_.rims) rim.offset_bytes *= trial_.tile.threads;
    trial_.cycles = least_cycles_;
    trial_.interior = interior_of(trial_);
    return std::move(trial_);
  }

 private:
  void set_pack(std::int64_t pack) {
    trial_.tile.pack = pack;
    trial_.aligned.clear();
    for (const Field& field : trial_.layout.fields)
      trial_.aligned.push_back(is_aligned(field, trial_.layout, buffers_, pack));
    rim_bytes_ = place_rims(trial_.layout, pack, trial_.rims);
  }

  void try_pack(std::int64_t pack, const SweepCost& cost) {
    set_pack(pack);
    SweepTile& tile = trial_.tile;
    const bool has_rows = trial_.layout.has(kRows);
    for (tile.lanes = has_rows ? kWarp / 4 : kWarp; tile.lanes <= kWarp; tile.lanes *= 2) {
      for (tile.threads = has_rows ? 4 * kWarp : kWarp; tile.threads <= (has_rows ? kMostThreads : kWarp);
           tile.threads *= 2) {
        if (cut_across()) try_walks(cost);
      }
    }
  }

  // Whether the tile fits, and has points to store.
  bool cut_across() {
    const SweepLayout& layout = trial_.layout;
    const SweepTile& tile = trial_.tile;
    trial_.margin = {0, layout.before[kRows], round_up(layout.before[kColumns], tile.pack)};
    trial_.useful[kRows] = tile.threads / tile.lanes * tile.rows - layout.before[kRows] - layout.after[kRows];
    trial_.useful[kColumns] =
        tile.lanes * tile.pack - trial_.margin[kColumns] - round_up(layout.after[kColumns], tile.pack);
    trial_.shared_bytes = rim_bytes_ * tile.threads;
    if (std::min(trial_.useful[kRows], trial_.useful[kColumns]) <= 0 ||
        trial_.shared_bytes > most_shared_bytes(machine_))
      return false;
    for (const Role role : {kRows, kColumns})
      trial_.tiles[role] = ceil_div(layout.stored[role].size(), trial_.useful[role]);
    return true;
  }

  void cut_planes() {
    const SweepTile& tile = trial_.tile;
    trial_.useful[kPlanes] = tile.planes;
    trial_.tiles[kPlanes] = ceil_div(trial_.layout.stored[kPlanes].size(), tile.planes);
    const std::int64_t threads = std::max(tile.threads, tuning::kFewestSweepThreads);
    trial_.geometry = {{ceil_div(volume(trial_.tiles), threads / tile.threads), 1, 1}, {threads, 1, 1}};
  }

  void try_walks(const SweepCost& cost) {
    SweepTile& tile = trial_.tile;
    const SweepLayout& layout = trial_.layout;
    if (!layout.has(kPlanes)) return consider(cost);
    tile.unroll = tile.ahead = 1;
    if (!layout.has(kRows)) {
      // Unrolling by a field's planes turns their moves from register to register into changes of name.
      tile.unroll = std::clamp<std::int64_t>(depth_ + 1, 2, tuning::kLongestSweepUnroll);
      while (tile.unroll > 1 && tile.unroll * cost.instructions(trial_) > tuning::kMostSweepCode) --tile.unroll;
      tile.ahead = tile.unroll == tuning::kSweepRowsAhead + 1 ? tile.unroll : tuning::kSweepRowsAhead;
    }
    const std::int64_t size = layout.stored[kPlanes].size();
    const std::int64_t across = trial_.tiles[kRows] * trial_.tiles[kColumns];
    const std::int64_t in_wave =
        machine_.multiprocessors * std::max<std::int64_t>(tuning::kFewestSweepThreads / tile.threads, 1);
    std::int64_t tried = 0;
    for (const std::int64_t waves : tuning::kSweepWaves) {
      const std::int64_t planes =
          std::min(ceil_div(size, std::max<std::int64_t>(waves * in_wave / across, 1)), tuning::kMostSweepPlanes);
      tile.planes = round_up(planes + layout.extra_planes, tile.unroll) - layout.extra_planes;
      if (std::exchange(tried, tile.planes) != tile.planes) consider(cost);
    }
  }

  void consider(const SweepCost& cost) {
    cut_planes();
    const double cycles = cost.cycles(trial_, machine_);
    if (best_ && cycles >= least_cycles_) return;
    best_ = trial_.tile;
    least_cycles_ = cycles;
  }

  const Buffers& buffers_;
  const Machine& machine_;
  SweepSchedule trial_;
  std::int64_t widest_bytes_ = 4;
  std::int64_t depth_ = 0;      // the most of any stage's field
  std::int64_t rim_bytes_ = 0;  // for each thread
  std::optional<SweepTile> best_;
  double least_cycles_ = 0;
};

}  // namespace

std::map<SweepWindow::Key, SweepWindow> windows_of(const SweepLayout::Stage& stage, std::int64_t rows) {
  std::map<SweepWindow::Key, SweepWindow> windows;
  for (const auto& [id, tap] : stage.taps) {
    SweepWindow& window = windows[{tap.field, tap.age, tap.component}];
    for (std::int64_t row = 0; row < rows; ++row) {
      SweepWindow::Sides& sides = window.rows[row + tap.offset[kRows]];
      sides = {std::max(sides.left, -tap.offset[kColumns]), std::max(sides.right, tap.offset[kColumns])};
    }
  }
  return windows;
}

std::optional<SweepSchedule> schedule_sweep(const Sweep& sweep, const Buffers& buffers, const Machine& machine) {
  std::optional<SweepSchedule> best;
  for (std::vector<Role>& roles : choices_of_roles(sweep.stages.front().domain.size())) {
    std::optional<SweepLayout> layout = lay_out_sweep(sweep, buffers, std::move(roles));
    std::optional<SweepSchedule> schedule =
        layout ? TileSearch(std::move(*layout), buffers, machine).run() : std::nullopt;
    if (schedule && (!best || schedule->cycles < best->cycles)) best = std::move(schedule);
  }
  return best;
}

std::string describe(const SweepSchedule& schedule) {
  const SweepTile& tile = schedule.tile;
  Shape useful;
  for (const Role role : schedule.layout.roles) useful.push_back(schedule.useful[role]);
  return fmt::format(
      "sweep: {} stages; {} tiles of {}, each by {} threads with {} by {} points; {} bytes of shared memory",
      schedule.layout.stages.size(), volume(schedule.tiles), format_shape(useful), tile.threads, tile.rows, tile.pack,
      schedule.shared_bytes);
}

}  // namespace mudarun
