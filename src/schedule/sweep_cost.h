#pragma once

#include "schedule/sweep_schedule.h"

namespace mudarun {

// Estimates the time of a sweep's kernel, in cycles of a multiprocessor. It is what picks the tile, and how many stages
// a sweep takes. Three bounds make it up: issuing instructions, moving bytes, and one thread's chain of waits.
class SweepCost {
 public:
  // For threads that hold this many rows.
  SweepCost(const SweepLayout& layout, std::int64_t rows);

  // Of a thread, for each plane.
  std::int64_t instructions(const SweepSchedule& schedule) const;
  double cycles(const SweepSchedule& schedule, const Machine& machine) const;

 private:
  std::int64_t registers(const SweepSchedule& schedule) const;
  void add_stage(const SweepLayout& layout, const SweepLayout::Stage& stage, std::int64_t rows);

  std::int64_t work_ = 0;          // instructions for each point
  std::int64_t shuffles_ = 0;      // words, for each thread
  std::int64_t shared_words_ = 0;  // read from other threads' rows, for each column
  std::int64_t waits_ = 0;         // stages that wait for a shuffle or for shared memory
  std::int64_t direct_stages_ = 0;
  // Registers for each point.
  std::int64_t kept_words_ = 0;
  std::int64_t input_words_ = 0;
  std::vector<std::size_t> in_memory_;  // the fields that are loaded or stored
};

}  // namespace mudarun
