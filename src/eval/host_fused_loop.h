#pragma once

#include "eval/host_loop.h"
#include "ir/task.h"

namespace mudarun {

// All passes of a loop, run on the host.
class HostFusedLoop {
 public:
  HostFusedLoop(const FusedLoop& fused, const Buffers& buffers);
  void run(const Bindings& bindings) const;

 private:
  // Calls `run_pass` with the bindings of each pass in turn.
  template <class RunPass>
  void for_each_pass(const Bindings& bindings, const RunPass& run_pass) const;

  std::int64_t count_;
  std::optional<BufferId> flag_;
  std::size_t counter_slot_ = 0;  // the stages take the counter as a further argument
  bool marches_;
  std::vector<HostLoop> stages_;
};

}  // namespace mudarun
