#include "backend/cuda/device_work.h"

namespace mudarun::cuda {
namespace {

class HostWork final : public DeviceWork {
 public:
  explicit HostWork(HostTask task)
      : task_(std::move(task)), call_{[](void* own) { (*static_cast<HostTask*>(own))(); }, &task_} {}

  cudaError_t enqueue(cudaStream_t stream) override { return cudaLaunchHostFunc(stream, call_.fn, call_.userData); }
  cudaError_t add_to(cudaGraph_t graph, cudaGraphNode_t& node) override {
    return cudaGraphAddHostNode(&node, graph, nullptr, 0, &call_);
  }
  cudaError_t replace(cudaGraphExec_t exec, cudaGraphNode_t node) override {
    return cudaGraphExecHostNodeSetParams(exec, node, &call_);
  }
  bool outlives_update() const override { return true; }

 private:
  HostTask task_;
  cudaHostNodeParams call_;
};

}  // namespace

std::shared_ptr<DeviceWork> host_work(HostTask task) { return std::make_shared<HostWork>(std::move(task)); }

}  // namespace mudarun::cuda
