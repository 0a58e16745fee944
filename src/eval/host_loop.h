#pragma once

#include "eval/block.h"
#include "ir/sweep.h"

namespace mudarun {

// A loop made ready to run on the host's threads. Its results do not depend on how many there are.
class HostLoop {
 public:
  HostLoop(const Loop& loop, const Buffers& buffers);
  void run(const Bindings& bindings) const;

 private:
  void run_segments(const Bindings& bindings, std::int64_t first, std::int64_t last) const;

  LoopProgram program_;
  bool serial_ = false;  // several points may store to one element
  // The domain is cut into segments, each of which gives one result of every reduction.
  std::int64_t segments_ = 0;
  std::int64_t segment_points_ = 0;
};

// A sweep, run a stage at a time through memory of its own.
class HostSweep {
 public:
  HostSweep(const Sweep& sweep, const Buffers& buffers);
  void run(const Bindings& bindings) const;

 private:
  struct Stage {
    HostLoop loop;
    std::vector<BufferId> born;   // unstored outputs that it writes
    std::vector<BufferId> spent;  // and those that no later stage reads
  };
  std::vector<Stage> stages_;
};

}  // namespace mudarun
