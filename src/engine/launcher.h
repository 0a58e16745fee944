#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "backend/backend.h"
#include "engine/lowered.h"
#include "engine/storage.h"
#include "plan/launch_summary.h"

namespace mudarun {

// Totals over a run.
struct GraphCounts {
  using Milliseconds = std::chrono::duration<double, std::milli>;

  std::int64_t launches = 0;
  std::int64_t builds = 0;
  std::int64_t updated_nodes = 0;
  std::set<NodeId> host_fallbacks{};
  Milliseconds build_time{};
  Milliseconds run_time{};
};

// What the launchers of one run share.
struct Runtime {
  Backend& backend;
  const FileScope& scope;
  Storage& storage;
  HostServices& services;
};

// One program, kept ready to launch as params change and buffers move.
class Launcher {
 public:
  // `make` gives the nodes as they are written; options.mode says whether they are then optimised.
  Launcher(Runtime runtime, Lowered::Make make, PlanOptions options, GraphCounts* counts = nullptr);

  // Builds or updates it, if anything that it uses has changed. `before_replanning` is called if more than its
  // arguments have. If it exchanges data, all ranks must call this together.
  void prepare(const std::function<void()>& before_replanning = {});
  // It must have been prepared.
  void launch(StreamId stream);

  // Scratch that is to be this memory. Call it from `make`.
  void lend(BufferId scratch, Memory memory) { lent_[scratch] = std::move(memory); }
  const std::shared_ptr<const BoundPlan>& bound() const { return bound_; }
  const Program& program() { return lowered_.program(); }
  const LaunchSummary& summary();
  // All that its launches use.
  std::vector<Memory> memory() const;
  // False before the first `prepare`, and after one that has thrown.
  bool is_built() const { return executable_ != nullptr; }
  Executable& executable() { return *executable_; }
  GraphCounts& counts() { return *counts_; }

 private:
  struct Scratch {
    Buffer buffer;
    Memory memory;
  };

  void prepare_alone(const std::function<void()>& before_replanning, bool first_try);
  // Brings the executable up to date, and says whether that took any work.
  bool follow(const Lowered::Change& change, const std::function<void()>& before_replanning);
  bool has_moved();
  void replan();
  void update_arguments(const std::vector<std::int64_t>& slots);
  Memory new_scratch(const LaunchPlan& plan, BufferId id);
  void bind(std::shared_ptr<const LaunchPlan> plan);
  void build(std::shared_ptr<const BoundPlan> bound);
  bool update(const std::shared_ptr<const BoundPlan>& bound, const std::vector<std::size_t>& changed);

  Runtime runtime_;
  PlanOptions options_;
  bool optimizes_;
  std::uint64_t signature_ = 0;  // of its exchanges; 0 if it has none
  std::uint64_t captures_ = 0;   // how often the latest `prepare` may have made them anew
  std::map<const ModuleEntry*, std::string>
      uncaptured_;  // the user's launchers that have proved to need the host, and why
  Lowered lowered_;
  GraphCounts own_counts_;
  GraphCounts* counts_;
  std::map<BufferId, Memory> lent_;
  std::map<BufferId, Scratch> scratch_;
  std::shared_ptr<const BoundPlan> bound_;
  std::optional<LaunchSummary> summary_;
  std::uint64_t storage_version_ = 0;
  std::vector<std::vector<std::size_t>> users_;  // the steps that use each argument
  std::unique_ptr<Executable> executable_;
};

}  // namespace mudarun
