#include "eval/host_fused_loop.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "schedule/march.h"
#include "schedule/tuning.h"

namespace mudarun {

HostFusedLoop::HostFusedLoop(const FusedLoop& fused, const Buffers& buffers)
    : count_(fused.count), flag_(fused.flag), marches_(marches(fused)) {
  Task task = FusedLoop{fused.stages};
  for (const std::int64_t slot : arguments_of(task))
    counter_slot_ = std::max(counter_slot_, static_cast<std::size_t>(slot) + 1);
  replace_counter(task, fused.repeat, [&](Builder& builder) {
    return builder.clamp(builder.argument(static_cast<std::int64_t>(counter_slot_), Type::I64), {0, count_});
  });
  for (const Loop& stage : loops_of(task)) stages_.emplace_back(stage, buffers);
}

template <class RunPass>
void HostFusedLoop::for_each_pass(const Bindings& bindings, const RunPass& run_pass) const {
  std::vector<Scalar> arguments(bindings.arguments.begin(), bindings.arguments.end());
  arguments.resize(counter_slot_ + 1);
  Bindings own = bindings;
  own.arguments = arguments;
  for (std::int64_t pass = 0; pass < count_ && !bindings.failure.is_set(); ++pass) {
    if (flag_ && *bindings.address(*flag_) == std::byte{}) return;
    arguments.back() = Scalar::of(pass);
    run_pass(own);
  }
}

void HostFusedLoop::run(const Bindings& bindings) const {
  if (!marches_) {
    return for_each_pass(bindings, [&](const Bindings& own) {
      for (const HostLoop& stage : stages_) stage.run(own);
    });
  }
  const auto march = [&](Range columns) {
    for_each_pass(bindings, [&](const Bindings& own) { stages_.front().run_points(own, columns); });
  };
  const Range all{0, stages_.front().points()};
  const std::int64_t width = tuning::kHostMarchColumns;
  if (all.high <= width) return march(all);
  tbb::parallel_for(tbb::blocked_range<std::int64_t>(0, ceil_div(all.high, width), 1),
                    [&](const tbb::blocked_range<std::int64_t>& tiles) {
                      for (std::int64_t tile = tiles.begin(); tile < tiles.end(); ++tile)
                        march(all.meet({tile * width, (tile + 1) * width}));
                    });
}

}  // namespace mudarun
