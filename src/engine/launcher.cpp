#include "engine/launcher.h"

#include <cstring>
#include <utility>

#include "backend/nvtx.h"
#include "base/log.h"
#include "base/text.h"
#include "optimize/optimize.h"
#include "split/split_program.h"
#include "team/team.h"

namespace mudarun {
namespace {

bool can_reuse(const Buffer& old, const Buffer& wanted) {
  if (old.type != wanted.type || old.shape != wanted.shape || old.place != wanted.place ||
      !old.contents != !wanted.contents)
    return false;
  return !old.contents ||
         std::equal((*old.contents)->data, (*old.contents)->data + old.bytes(), (*wanted.contents)->data);
}

Location first_user(const LaunchPlan& plan, BufferId id) {
  for (const Step* step : plan.steps) {
    std::vector<Access> accesses;
    if (step->task() != nullptr) append_accesses(*step->task(), plan.buffers, accesses);
    if (std::ranges::count(accesses, id, &Access::buffer) > 0) return step->origins.front()->where;
  }
  return {};
}

void leave_to_host(Program& program, const std::map<const ModuleEntry*, std::string>& launchers) {
  if (launchers.empty()) return;
  for (Program::Entry& entry : program.graphs) {
    for_each_node_in(entry.graph, [&](Node& node) {
      for (Task& task : node.tasks()) {
        auto* call = std::get_if<UserCall>(&task);
        if (call != nullptr && launchers.contains(call->entry)) call->why_host = launchers.at(call->entry);
      }
    });
  }
}

}  // namespace

Launcher::Launcher(Runtime runtime, Lowered::Make make, PlanOptions options, GraphCounts* counts)
    : runtime_(runtime),
      options_(std::move(options)),
      optimizes_(options_.mode == Mode::Optimized),
      lowered_([this, make = std::move(make)](const FileScope& scope) {
        Program program = make(scope);
        leave_to_host(program, uncaptured_);
        // The mode decides how deep the halos are, and `optimizes_` does not: a rank that runs out of memory gives up
        // optimising alone, and its exchanges must still match the others'.
        signature_ = split_program(program, scope.machine.ranks, options_.mode == Mode::Optimized);
        if (optimizes_) optimize(program, scope.machine);
        return program;
      }),
      counts_(counts != nullptr ? counts : &own_counts_) {}

void Launcher::prepare(const std::function<void()>& before_replanning) {
  captures_ = 0;
  prepare_alone(before_replanning, true);
  if (signature_ == 0) return;
  // NCCL wants all ranks to launch what they have captured together.
  if (first_to_differ(runtime_.backend.team()->meet(signature_, captures_)) != 0) build(bound_);
}

void Launcher::prepare_alone(const std::function<void()>& before_replanning, bool first_try) {
  try {
    const auto start = std::chrono::steady_clock::now();
    const Lowered::Change change = lowered_.follow(runtime_.scope);
    // Capturing an exchange waits for NCCL to connect the peer, so ranks that differ must be found before that.
    if (first_try && signature_ != 0) runtime_.backend.team()->meet(signature_);
    if (follow(change, before_replanning)) counts_->build_time += std::chrono::steady_clock::now() - start;
  } catch (const CaptureRefused& refusal) {
    executable_.reset();
    lowered_.forget();
    if (!uncaptured_.emplace(refusal.entry, refusal.reason.what()).second) throw;
    prepare_alone(before_replanning, false);
  } catch (...) {
    // It may be half updated, so the next launch starts afresh.
    executable_.reset();
    lowered_.forget();
    throw;
  }
}

bool Launcher::follow(const Lowered::Change& change, const std::function<void()>& before_replanning) {
  if (change.lowered || storage_version_ != runtime_.storage.version())
    runtime_.storage.check_writes(lowered_.program());
  if (change.lowered || has_moved()) {
    if (before_replanning && executable_) before_replanning();
    change.lowered ? replan() : bind(bound_->plan);
    return true;
  }
  if (!change.slots.empty()) update_arguments(change.slots);
  return !change.slots.empty();
}

void Launcher::launch(StreamId stream) {
  ++counts_->launches;
  const NvtxRange range(bound_->plan->graphs.front().name);
  executable_->launch(stream);
}

std::vector<Memory> Launcher::memory() const {
  std::vector<Memory> all;
  for (const BufferId id : bound_->plan->used)
    all.push_back(scratch_.contains(id) ? scratch_.at(id).memory : runtime_.storage.memory(id));
  return all;
}

const LaunchSummary& Launcher::summary() { return summary_ ? *summary_ : summary_.emplace(*bound_->plan); }

bool Launcher::has_moved() {
  if (std::exchange(storage_version_, runtime_.storage.version()) == runtime_.storage.version()) return false;
  return std::any_of(bound_->plan->used.begin(), bound_->plan->used.end(), [&](BufferId id) {
    return bound_->plan->buffers[id].of_the_file() &&
           runtime_.storage.address(id) != bound_->addresses[static_cast<std::size_t>(id)];
  });
}

void Launcher::replan() {
  try {
    bind(make_plan(lowered_.program(), options_));
  } catch (const DeviceControlRefused& refusal) {
    if (!options_.host_control.empty()) throw;
    options_.host_control = refusal.what();
    return replan();
  } catch (const OutOfMemory& error) {
    if (!optimizes_) throw;
    log::detail(fmt::format("running {} as it is written: optimised, {}", quote(lowered_.program().graphs.front().name),
                            error.message()));
    optimizes_ = false;
    lowered_.forget();
    lowered_.follow(runtime_.scope);
    return replan();
  }
  summary_.reset();
  users_.assign(bound_->arguments.size(), {});
  for (const Step* step : bound_->plan->steps) {
    if (step->task() == nullptr || users_.empty()) continue;
    for (const std::int64_t slot : arguments_of(*step->task())) users_[slot].push_back(step->id);
  }
  for (const Fallback& fallback : bound_->plan->fallbacks) {
    if (!counts_->host_fallbacks.insert(fallback.node->id()).second || options_.mode == Mode::Stream) continue;
    log::detail(fallback.node->where.annotate(
        fmt::format("the host runs {}, because {}", quote(fallback.node->name), fallback.reason)));
  }
}

void Launcher::update_arguments(const std::vector<std::int64_t>& slots) {
  std::vector<std::size_t> changed;
  for (const std::int64_t slot : slots) changed.insert(changed.end(), users_[slot].begin(), users_[slot].end());
  std::sort(changed.begin(), changed.end());
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  const auto bound = std::make_shared<BoundPlan>(
      BoundPlan{bound_->plan, bound_->addresses, lowered_.program().symbols.arguments.values()});
  if (!update(bound, changed)) build(bound);
}

Memory Launcher::new_scratch(const LaunchPlan& plan, BufferId id) {
  try {
    return runtime_.storage.scratch(plan.buffers[id]);
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(error.status(), first_user(plan, id), error.message());
  }
}

void Launcher::bind(std::shared_ptr<const LaunchPlan> plan) {
  const Buffers& buffers = plan->buffers;
  auto bound = std::make_shared<BoundPlan>(
      BoundPlan{plan, std::vector<std::byte*>(buffers.size()), lowered_.program().symbols.arguments.values()});
  const auto is_stale = [&](const auto& old) {
    return !std::binary_search(plan->used.begin(), plan->used.end(), old.first) ||
           !can_reuse(old.second.buffer, buffers[old.first]);
  };
  if (std::any_of(scratch_.begin(), scratch_.end(), is_stale)) {
    runtime_.backend.finish();
    std::erase_if(scratch_, is_stale);
  }
  for (const BufferId id : plan->used) {
    std::byte*& address = bound->addresses[static_cast<std::size_t>(id)];
    if (buffers[id].of_the_file()) {
      address = runtime_.storage.address(id);
      continue;
    }
    if (!scratch_.contains(id)) scratch_[id] = {buffers[id], lent_.contains(id) ? lent_[id] : new_scratch(*plan, id)};
    address = scratch_[id].memory.get();
  }
  storage_version_ = runtime_.storage.version();
  ++captures_;
  runtime_.backend.setups().run_due(*bound, runtime_.backend);
  const std::optional<std::vector<std::size_t>> changed = executable_ ? changed_steps(*bound_, *bound) : std::nullopt;
  if (!changed || !update(bound, *changed)) build(std::move(bound));
}

bool Launcher::update(const std::shared_ptr<const BoundPlan>& bound, const std::vector<std::size_t>& changed) {
  if (!executable_->update(bound, changed)) return false;
  counts_->updated_nodes += std::ssize(changed);
  bound_ = bound;
  return true;
}

void Launcher::build(std::shared_ptr<const BoundPlan> bound) {
  ++captures_;
  executable_.reset();
  executable_ = runtime_.backend.build(bound, runtime_.services);
  bound_ = std::move(bound);
  ++counts_->builds;
}

}  // namespace mudarun
