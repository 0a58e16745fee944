#pragma once

#include <map>

#include "ir/loop.h"

namespace mudarun {

// How the host runs a loop, as plain data. A thread takes a block of neighbouring points at a time, one a lane. The
// evaluator and generated code both follow it, and so give the same bits.
struct HostSchedule {
  static constexpr std::int64_t kLanes = 512;

  // How a Reduce op is evaluated.
  struct Walk {
    ReduceBody body;
    // Lanes take neighbouring positions of one point's reduction, and not one position of neighbouring points'.
    bool along = false;
    std::int64_t shared_by = 1;  // neighbouring points of the domain that have one result
  };

  Loop loop;  // collapsed
  std::map<OpId, Walk> walks{};
  bool by_lines = true;         // blocks stay within one line along the last axis, so that indices stay linear
  std::int64_t row_points = 1;  // the most that share a result; one thread takes them all
  bool scatters = false;        // several points may store to one element
  // If it scatters only by accumulating into small buffers, this many parts of the domain each fill copies of those.
  std::int64_t private_parts = 0;
  // If it reads across its lines, this many are taken together, a short stretch of each in turn.
  std::int64_t tile_lines = 0;
  // The domain is cut into segments of this many points, each of which gives one result of every whole reduction.
  std::int64_t segment_points = 0;
  std::int64_t point_cost = 0;  // see ir/cost.h
  bool compiles = true;         // or else the evaluator is faster: see tuning::kLookalikeBytes
};

HostSchedule schedule_on_host(const Loop& written, const Buffers& buffers);

// The points at which no edge of the loop matters: its clamps, wraps and guards do nothing there.
Box interior_of(const Loop& loop);

}  // namespace mudarun
