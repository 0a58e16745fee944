#include "backend/cuda/executable.h"

#include <numeric>
#include <utility>

#include "base/overloaded.h"
#include "plan/one_graph.h"

namespace mudarun::cuda {
namespace {

// Work that updates have replaced is let go in batches, since that means waiting for the device.
constexpr std::size_t kMostRetired = 16;

bool checks_for_failure(const Step* step) {
  const auto* compute = step->task_as<Compute>();
  return compute != nullptr && compute->signal;
}

}  // namespace

CudaExecutable::CudaExecutable(std::shared_ptr<const BoundPlan> made, Device& device, HostServices& services,
                               std::optional<cudaStream_t> capturing)
    : Executable(std::move(made), device.failures()),
      device_(device),
      services_(services),
      built_(plan().steps.size()) {
  std::vector<std::size_t> all(built_.size());
  std::iota(all.begin(), all.end(), 0);
  generate(all);
  if (!plan().as_graph) {
    for (const Step* step : plan().steps) built_[step->id].work = make_work(*step);
    return;
  }
  if (std::any_of(plan().steps.begin(), plan().steps.end(), checks_for_failure)) {
    pass_on_failure_ = copy_work(&device.device_failure()->on_host, &device.failures().word, sizeof(std::uint64_t));
  }
  if (capturing) {
    join_capture(*capturing);
    return;
  }
  for (const LaunchPlan::Graph& graph : plan().graphs) build_segments(graph.steps, graph.device_launched);
  const bool is_cut = std::ranges::any_of(plan().steps, [&](const Step* step) { return steps_in(*step); });
  if (segments_.size() == 1 && !is_cut && !why_not_one_graph(plan())) only_graph_ = segments_.front()->exec.get();
  // A graph's handle is known only now that all are instantiated.
  std::erase_if(all, [&](std::size_t id) { return !takes_graph_handle(*plan().steps[id]); });
  if (!refresh(all)) throw DeviceControlRefused(Status::RunFailed, "CUDA refused to hand a graph to a kernel");
}

CudaExecutable::~CudaExecutable() { device_.settle(); }

void CudaExecutable::generate(std::span<const std::size_t> ids) {
  // The passes of an unrolled loop share their loops, so each is written once for each guard that it has.
  std::map<std::tuple<const void*, bool, std::optional<BufferId>>, std::shared_ptr<GeneratedKernel>> written;
  std::vector<GeneratedKernel*> kernels;
  for (const std::size_t id : ids) {
    const Step& step = *plan().steps[id];
    const auto write = [&](const auto& task, const void* key, std::optional<BufferId> guard = std::nullopt) {
      std::shared_ptr<GeneratedKernel>& kernel = written[{key, step.overlaps, guard}];
      if (!kernel) {
        kernel =
            std::make_shared<GeneratedKernel>(generate_kernel(task, plan().buffers, plan().machine, step.overlaps));
        kernels.push_back(kernel.get());
      }
      built_[id].kernel = kernel;
    };
    if (const auto* compute = step.task_as<Compute>(); compute != nullptr && !compute->on_host)
      write(*compute, compute->loop.get(), compute->guard);
    if (const auto* stencils = step.task_as<Stencils>()) write(*stencils, stencils->sweep.get());
    if (const auto* fused = step.task_as<FusedLoop>()) write(*fused, fused->stages.get());
  }
  share_texts(kernels);
  device_.modules().load({kernels.begin(), kernels.end()});
  generated_for_ = bound()->plan;
}

cudaGraphExec_t CudaExecutable::exec_of(std::size_t graph) const {
  const Segment* segment = built_[plan().graphs[graph].steps.front().id].segment;
  return segment != nullptr ? segment->exec.get() : nullptr;
}

bool CudaExecutable::takes_graph_handle(const Step& step) const {
  const auto* compute = step.task_as<Compute>();
  if (compute != nullptr)
    return compute->signal && compute->signal->kind != Signal::Kind::Condition && !compute->signal->targets_self;
  return step.task() != nullptr && !graphs_handed_to(*step.task()).empty();
}

// Calls on the same operands run in order anyway, so they share their scratch memory.
std::shared_ptr<DeviceWork> CudaExecutable::make_library_work(const LibraryCall& call, const Bindings& bindings) {
  LibraryKey key{call.routine, {}, call.numbers};
  for (const StridedRef& operand : operands_of(call, bindings)) {
    Shape layout = operand.shape;
    layout.insert(layout.end(), operand.strides.begin(), operand.strides.end());
    std::get<1>(key).emplace_back(operand.data, operand.type, std::move(layout));
  }
  std::shared_ptr<DeviceWork> work = library_calls_[key].lock();
  if (!work) library_calls_[key] = work = library_work(call, bindings, device_);
  return work;
}

std::shared_ptr<DeviceWork> CudaExecutable::make_work(const Step& step) {
  if (step.task() == nullptr) return nullptr;
  if (runs_on_host(*step.task())) return host_work(prepare_host_task(step, bound(), device_.failures(), services_));
  const Bindings bindings = bindings_of(*bound(), device_.failures());
  const auto generated = [&](std::uint64_t handle) {
    return generated_kernel_work(step, *built_[step.id].kernel, bindings, handle, device_);
  };
  std::shared_ptr<DeviceWork> work = naming(step, [&] {
    return match(
        *step.task(),
        [&](const Compute& compute) {
          if (!compute.signal) return generated(0);
          const std::size_t target = compute.signal->target;
          return generated(compute.signal->kind == Signal::Kind::Condition
                               ? conditions_.at(target)
                               : reinterpret_cast<std::uintptr_t>(exec_of(target)));
        },
        [&](const LibraryCall& call) { return make_library_work(call, bindings); },
        [&](const UserCall&) {
          return user_work(
              step, bound(), [this](std::size_t graph) -> void* { return exec_of(graph); }, device_);
        },
        [&](const SetSymbol& set) {
          const std::int64_t bytes = count_of(set.source.shape) * size_bytes(bindings.buffers[set.source.buffer].type);
          return copy_work(device_.modules().variable(set.module, set.symbol), bindings.address(set.source), bytes);
        },
        [&](const Exchange& exchange) { return exchange_work(exchange, bound(), device_); },
        [&](const Memcpy& copy) { return copy_work(copy, bindings); },
        [&](const Memset& fill) { return memset_work(fill, bindings); }, [&](const auto&) { return generated(0); });
  });
  return labelled_work(std::move(work), step, services_.tracer());
}

void CudaExecutable::run(std::span<const Step> steps, std::size_t /*first*/, StreamId id) {
  cudaStream_t stream = device_.stream(id);
  if (plan().as_graph && !steps_in(steps.front()))
    return check(cudaGraphLaunch(built_[steps.front().id].segment->exec.get(), stream), "launch the graph");
  for (const Step& step : steps) {
    if (DeviceWork* work = built_[step.id].work.get()) {
      check(naming(step, [&] { return work->enqueue(stream); }), "launch it", &step);
    } else if (const auto* event = std::get_if<Event>(&step.action)) {
      cudaEvent_t own = device_.event(event->id);
      check(event->records ? cudaEventRecord(own, stream) : cudaStreamWaitEvent(stream, own), "queue the event", &step);
    }
  }
}

void CudaExecutable::drain(StreamId id) { check(device_.wait(device_.stream(id)), "wait for a launch"); }

bool CudaExecutable::read_flag(BufferId flag, StreamId id) {
  return device_.read_bool(bound()->addresses[static_cast<std::size_t>(flag)], id);
}

bool CudaExecutable::refresh(std::span<const std::size_t> changed) {
  const auto clusters = [&] {
    std::vector<std::int64_t> sizes;
    for (const std::size_t id : changed) sizes.push_back(built_[id].kernel ? built_[id].kernel->geometry.cluster : 1);
    return sizes;
  };
  if (generated_for_ != bound()->plan) {
    const std::vector<std::int64_t> before = clusters();
    generate(changed);
    // An update cannot change a node's clusters.
    if (clusters() != before) return false;
  }
  const bool on_device = std::any_of(plan().graphs.begin(), plan().graphs.end(),
                                     [](const LaunchPlan::Graph& graph) { return graph.device_launched; });
  // The device's copy of a graph is changed in place, so no launch of it may be pending.
  if (on_device || retired_.size() >= kMostRetired) {
    device_.finish();
    retired_.clear();
    std::erase_if(library_calls_, [](const auto& call) { return call.second.expired(); });
  }
  for (const std::size_t id : changed) {
    const Step& step = *plan().steps[id];
    Built& built = built_[id];
    std::shared_ptr<DeviceWork> old = std::exchange(built.work, make_work(step));
    if (old->outlives_update()) retired_.push_back(std::move(old));
    if (built.node != nullptr &&
        naming(step, [&] { return built.work->replace(built.segment->exec.get(), built.node); }) != cudaSuccess) {
      cudaGetLastError();
      return false;
    }
  }
  if (on_device) upload();
  return true;
}

void CudaExecutable::upload() {
  for (std::size_t graph = 0; graph < plan().graphs.size(); ++graph) {
    if (plan().graphs[graph].device_launched)
      check(cudaGraphUpload(exec_of(graph), device_.side_stream()), "upload a graph");
  }
  check(cudaStreamSynchronize(device_.side_stream()), "upload a graph");
}

}  // namespace mudarun::cuda
