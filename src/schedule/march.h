#pragma once

#include <string>
#include <vector>

#include "base/machine.h"
#include "ir/task.h"

namespace mudarun {

// A thread takes one column through all passes of a loop, several passes in each stride. Every element that a stride
// needs is in a register when it begins: the stride before has either stored it or loaded it ahead.
struct MarchSchedule {
  struct Carry {
    OpId load;
    OpId first;  // its value in the first stride
    OpId next;   // and in the stride after this one, to be computed before this one's stores
  };
  // Strides of one length.
  struct Stretch {
    Loop loop;                // one stride, over a single axis of columns. Its Counter op counts strides.
    std::int64_t passes = 0;  // in a stride
    std::int64_t strides = 0;
    std::vector<Carry> carries{};
  };

  std::vector<Stretch> stretches;
  Geometry geometry;
};

// Whether a FusedLoop is a march. Any other is resident.
bool marches(const FusedLoop& fused);

MarchSchedule schedule_march(const FusedLoop& fused, const Buffers& buffers, const Machine& machine);

// "march: 3000 columns, …"
std::string describe(const MarchSchedule& schedule);

}  // namespace mudarun
