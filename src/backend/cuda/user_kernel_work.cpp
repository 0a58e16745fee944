#include <algorithm>
#include <array>
#include <utility>

#include "backend/cuda/kernel_work.h"
#include "backend/cuda/user_work.h"
#include "base/text.h"
#include "usercode/early_launch.h"

namespace mudarun::cuda {
namespace {

// What the kernel below does to the node that follows it.
struct Change {
  const void* from;
  const void* start;  // if not null, `from` holds the bytes to add to this address
  unsigned offset;    // among the parameters; or the grid's axis, if `bytes` is 0
  unsigned bytes;
};

constexpr const char* kChangeKernel = R"(
struct Change { const void* from; const char* start; unsigned offset, bytes; };
typedef struct CUgraphDeviceUpdatableNode_st* Node;
extern "C" __device__ int cudaGraphKernelNodeSetParam(Node, size_t, const void*, size_t);
extern "C" __device__ int cudaGraphKernelNodeSetEnabled(Node, bool);
extern "C" __device__ int cudaGraphKernelNodeSetGridDim(Node, dim3);
extern "C" __global__ void set_arguments(Node node, const Change* changes, int count, dim3 grid) {
  bool sets_grid = false;
  for (const Change* change = changes; change != changes + count; ++change) {
    if (change->start != nullptr) {
      const char* address = change->start + *(const long long*)change->from;
      cudaGraphKernelNodeSetParam(node, change->offset, &address, sizeof address);
    } else if (change->bytes != 0) {
      cudaGraphKernelNodeSetParam(node, change->offset, change->from, change->bytes);
    } else {
      (change->offset == 0 ? grid.x : change->offset == 1 ? grid.y : grid.z) = *(const unsigned*)change->from;
      sets_grid = true;
    }
  }
  if (!sets_grid) return;
  const bool runs = grid.x != 0 && grid.y != 0 && grid.z != 0;
  cudaGraphKernelNodeSetEnabled(node, runs);
  if (runs) cudaGraphKernelNodeSetGridDim(node, grid);
})";

class UserKernelWork : public KernelWork {
 public:
  UserKernelWork(const UserCall& call, void* function, const std::shared_ptr<DeviceArguments>& values, bool overlaps)
      : KernelWork(function, {values->grid(), call.geometry.block}, values, values->pointers(), overlaps),
        holds_memory_(values->holds_memory()) {
    set_shared_bytes(call.shared_bytes);
    if (call.cooperative) add_attribute(cudaLaunchAttributeCooperative).cooperative = 1;
    if (call.cluster) {
      const dim3 size = to_dim3(call.cluster.value());
      add_attribute(cudaLaunchAttributeClusterDimension).clusterDim = {size.x, size.y, size.z};
    }
  }

  bool outlives_update() const override { return holds_memory_; }

 private:
  bool holds_memory_;
};

// A kernel node whose parameters or grid a small kernel before it sets from buffers, without the host.
class UpdatedKernelWork final : public UserKernelWork {
 public:
  UpdatedKernelWork(const UserCall& call, void* function, const std::shared_ptr<DeviceArguments>& values,
                    const std::vector<Change>& changes, Device& device)
      : UserKernelWork(call, function, values, false),
        updater_(device.modules().routine_kernel(kChangeKernel, "set_arguments")),
        changes_(device.allocate_or_fail(std::ssize(std::as_bytes(std::span(changes))), Place::Device)),
        count_(static_cast<int>(changes.size())),
        grid_(to_dim3(values->grid())) {
    device.copy(changes_.get(), changes.data(), std::ssize(std::as_bytes(std::span(changes))));
    add_attribute(cudaLaunchAttributeDeviceUpdatableKernelNode).deviceUpdatableKernelNode = {1, nullptr};
  }

  cudaError_t add_to(cudaGraph_t graph, cudaGraphNode_t& node) override {
    cudaLaunchAttributeValue updatable{};
    cudaError_t status = UserKernelWork::add_to(graph, node);
    if (status == cudaSuccess)
      status = cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeDeviceUpdatableKernelNode, &updatable);
    void* changes = changes_.get();
    std::array<void*, 4> arguments = {static_cast<void*>(&updatable.deviceUpdatableKernelNode.devNode),
                                      static_cast<void*>(&changes), &count_, &grid_};
    if (status == cudaSuccess)
      status = KernelWork(updater_, {}, nullptr, arguments.data(), false).add_to(graph, prelude_);
    return status == cudaSuccess ? add_edge(graph, prelude_, node) : status;
  }
  // The graph is built again instead, since the new work does not know the old prelude.
  cudaError_t replace(cudaGraphExec_t /*exec*/, cudaGraphNode_t /*node*/) override { return cudaErrorNotSupported; }
  cudaGraphNode_t prelude() const override { return prelude_; }
  bool outlives_update() const override { return true; }

 private:
  void* updater_;
  Memory changes_;
  int count_;
  dim3 grid_;
  cudaGraphNode_t prelude_ = nullptr;
};

unsigned offset_in_kernel(const UserCall& call, const UserCall::Patch& patch, void* function) {
  const std::size_t parameter = std::ranges::upper_bound(call.starts, patch.offset) - call.starts.begin() - 1;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  check(cudaFuncGetParamInfo(function, parameter, &offset, &bytes), "find a parameter of the kernel");
  return static_cast<unsigned>(offset + patch.offset - call.starts[parameter]);
}

std::vector<Change> changes_of(const UserCall& call, const Bindings& bindings, void* function) {
  std::vector<Change> changes;
  const void* previous = nullptr;
  for (const UserCall::Patch& patch : call.patches) {
    const auto* operand = std::get_if<Operand>(&patch.value);
    if (operand == nullptr) continue;
    const void* from = bindings.address(operand->view);
    const void* start = std::exchange(previous, from);
    if (const auto* blocks = std::get_if<passing::Blocks>(&patch.passing)) {
      changes.push_back({from, nullptr, static_cast<unsigned>(blocks->axis), 0});
    } else if (is_read_first(patch.passing)) {
      changes.push_back({from, std::holds_alternative<passing::Shift>(patch.passing) ? start : nullptr,
                         offset_in_kernel(call, patch, function),
                         static_cast<unsigned>(size_bytes(bindings.buffers[operand->view.buffer].type))});
    }
  }
  return changes;
}

// Only the driver can tell a cubin's parameters.
void check_signature(const Step& step, const UserCall& call, void* function) {
  const std::vector<CppType>& parameters = call.entry->parameters;
  std::vector<std::int64_t> sizes;
  for (std::size_t offset = 0, bytes = 0; cudaFuncGetParamInfo(function, sizes.size(), &offset, &bytes) == cudaSuccess;)
    sizes.push_back(static_cast<std::int64_t>(bytes));
  cudaGetLastError();
  const Location where = step.origins.front()->where;
  if (sizes.size() != parameters.size())
    fail(where, "the signature has {}, but in the cubin the kernel takes {}",
         counted(std::ssize(parameters), "parameter"), sizes.size());
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (sizes[at] == parameters[at].size_bytes) continue;
    fail(where, "parameter {} of the signature is '{}', but in the cubin it has {}", at + 1,
         trim(parameters[at].spelling + " " +
              (call.entry->parameter_names.empty() ? "" : call.entry->parameter_names[at])),
         counted(sizes[at], "byte"));
  }
}

// Checks the launch against what the compiled kernel needs, and raises the limits that only need asking for.
void admit(const Step& step, const UserCall& call, const Dim3& grid, void* function, Device& device) {
  const Location where = step.origins.front()->where;
  const std::int64_t threads = volume(call.geometry.block);
  cudaFuncAttributes needs{};
  check(cudaFuncGetAttributes(&needs, function), "read the kernel's attributes", &step);
  if (threads > needs.maxThreadsPerBlock) {
    fail(where, "this kernel takes {} registers a thread, so it can launch with at most {} threads in a block, not {}",
         needs.numRegs, needs.maxThreadsPerBlock, threads);
  }
  if (call.shared_bytes > needs.maxDynamicSharedSizeBytes) {
    const std::int64_t most =
        device.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_cast<std::int64_t>(needs.sharedSizeBytes);
    if (call.shared_bytes > most)
      fail(where, "this GPU gives the kernel at most {} bytes of dynamic shared memory, not {}", most,
           call.shared_bytes);
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(call.shared_bytes)),
          "raise the shared memory limit", &step);
  }
  if (call.cluster && device.attribute(cudaDevAttrClusterLaunch) == 0)
    fail(where, "this GPU has no clusters; they came with sm_90");
  if ((call.cluster ? volume(*call.cluster) : count_of(call.entry->fixed_cluster)) > kLargestPortableCluster) {
    check(cudaFuncSetAttribute(function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "allow a large cluster",
          &step);
  }
  if (call.module->ptx.empty() && !call.module->any_kernel) check_signature(step, call, function);
  if (!call.cooperative) return;
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, function, static_cast<int>(threads),
                                                      static_cast<std::size_t>(call.shared_bytes)),
        "work out the occupancy", &step);
  if (const int most = resident * device.machine().multiprocessors; volume(grid) > most) {
    fail(where, "all blocks of a cooperative launch must be resident at once: this GPU holds {} of them, not {}", most,
         volume(grid));
  }
}

}  // namespace

void admit_user_kernel(const Step& step, Device& device) {
  const UserCall& call = *step.task_as<UserCall>();
  naming(step, [&] {
    admit(step, call, call.geometry.grid, device.modules().function(call.module, call.entry->symbol), device);
  });
}

std::shared_ptr<DeviceWork> user_kernel_work(const Step& step, const Bindings& bindings, const GraphHandles& graphs,
                                             bool as_node, Device& device) {
  const UserCall& call = *step.task_as<UserCall>();
  const auto values = std::make_shared<DeviceArguments>(call, bindings, graphs, !as_node, device);
  const bool is_updated = as_node && has_late_numbers(call);
  const bool is_plain = !is_updated && !values->has_copies() && volume(values->grid()) > 0;
  const bool overlaps = step.overlaps && is_plain && device.modules().has_early_entries(call.module);
  void* function =
      device.modules().function(call.module, overlaps ? early_symbol(call.entry->symbol) : call.entry->symbol);
  admit(step, call, values->grid(), function, device);
  if (is_updated && volume(values->grid()) > 0)
    return std::make_shared<UpdatedKernelWork>(call, function, values, changes_of(call, bindings, function), device);
  auto kernel = std::make_shared<UserKernelWork>(call, function, values, overlaps);
  if (is_plain) return kernel;
  return captured_work(
      [values, kernel](cudaStream_t stream) {
        values->enqueue_around(stream, [&] {
          if (volume(values->grid()) > 0) check(kernel->enqueue(stream), "launch it");
        });
      },
      device);
}

}  // namespace mudarun::cuda
