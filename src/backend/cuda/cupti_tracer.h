#pragma once

#include <memory>

#include "backend/cuda/api.h"
#include "backend/tracer.h"

namespace mudarun::cuda {

// Adds the GPU's kernels, copies and memsets, from CUPTI's activity records. CUPTI is loaded on first use.
class CuptiTracer final : public Tracer {
 public:
  explicit CuptiTracer(HostServices& services);
  ~CuptiTracer() override;

  // The node, and any in its child graph, do this step's work.
  void claim(cudaGraphNode_t node, std::size_t step);
  // Whatever this thread puts on a stream during `enqueue` is one run of this step.
  cudaError_t claim(const std::function<cudaError_t()>& enqueue, std::size_t step);

  std::vector<StepSpan> take_spans() override;

 private:
  class Subscription;

  std::int64_t now_ns() override;

  std::unique_ptr<Subscription> subscription_;
};

}  // namespace mudarun::cuda
