#include "backend/tracer.h"

#include <utility>

#if MUDARUN_HAS_CUDA
#include "backend/cuda/cupti_tracer.h"
#endif

namespace mudarun {

HostTask Tracer::timed(const Step& step, HostTask task) {
  return [this, id = step.id, task = std::move(task)] {
    const std::int64_t start = now_ns();
    task();
    const std::int64_t end = now_ns();
    const std::lock_guard lock(mutex_);
    spans_.push_back({id, start, end});
  };
}

std::vector<StepSpan> Tracer::take_spans() {
  const std::lock_guard lock(mutex_);
  return std::exchange(spans_, {});
}

std::int64_t Tracer::now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::unique_ptr<Tracer> make_tracer([[maybe_unused]] Backend& backend, HostServices& services) {
#if MUDARUN_HAS_CUDA
  if (backend.kind() == "cuda") return std::make_unique<cuda::CuptiTracer>(services);
#endif
  return std::make_unique<Tracer>(services);
}

}  // namespace mudarun
