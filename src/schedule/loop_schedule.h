#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/machine.h"
#include "ir/task.h"

// How a GPU runs a loop, as plain data.
namespace mudarun {

inline constexpr std::int64_t kWarp = 32;
inline constexpr std::int64_t kMostThreads = 1024;  // in a block
inline constexpr std::int64_t kMostBlocks = 0x7FFFFFFF;
// The inner axis that tells apart the threads of a group. A Reduce op along it combines their values.
inline constexpr std::size_t kLaneAxis = 31;

// Threads take units of `pack` neighbouring points, `unroll` of them at a time and a block apart.
struct FlatSchedule {
  std::int64_t pack = 1;
  std::int64_t unroll = 1;
  bool strides = false;    // threads loop over the units
  bool long_runs = false;  // a thread adds so many terms to a whole reduction that f32 would drift
  // The accumulating stores that each block first gathers in shared memory.
  std::vector<std::size_t> private_stores{};
};

// A group of threads takes each row. They share the walk of each Reduce op, and then the row's points.
struct RowsSchedule {
  std::size_t row_axes = 0;
  std::int64_t group = 1;  // threads
  // How far apart a group's threads are in their block: 1 if a row's elements are neighbours in memory, and otherwise
  // as many threads as take neighbouring rows.
  std::int64_t stride = 1;
  std::int64_t pack = 1;      // neighbouring elements of a row that a thread takes
  std::int64_t row_pack = 1;  // neighbouring rows that a thread takes
  // A walk of up to `kept` steps is written out, so that later walks find its values in registers. A longer one is a
  // loop over `unroll` steps.
  std::int64_t kept = 1;
  std::int64_t unroll = 1;
  std::int64_t turns = 1;   // rows that a group takes one after another: the loop's run
  std::int64_t blocks = 1;  // that a group spans, as a cluster
};

// A block takes a square of points. Loads that run across the square's rows go through shared memory.
struct TiledSchedule {
  std::size_t other_axis = 0;  // of the square, beside the last one
  std::int64_t side = 0;
  std::int64_t pack = 1;  // neighbouring points that a thread takes, along either axis
  std::vector<OpId> staged{};
};

struct LoopSchedule {
  Loop loop;  // collapsed
  Geometry geometry;
  std::variant<FlatSchedule, RowsSchedule, TiledSchedule> form;
};

LoopSchedule schedule_loop(const Compute& compute, const Buffers& buffers, const Machine& machine);

// "rows: 32 threads a row, …"
std::string describe(const LoopSchedule& schedule);

// Each of these takes a collapsed loop.
LoopSchedule schedule_flat(Loop loop, const std::optional<Geometry>& forced, const Buffers& buffers,
                           const Machine& machine);
LoopSchedule schedule_rows(Loop loop, const Buffers& buffers, const Machine& machine);
// Nothing unless the loop reads across its rows.
std::optional<LoopSchedule> schedule_tiled(const Loop& loop, const Buffers& buffers);

// Whether the loop's Reduce ops walk down columns: memory runs from row to row, and not along their inner axes.
bool walks_columns(const Loop& loop, const Buffers& buffers);

}  // namespace mudarun
