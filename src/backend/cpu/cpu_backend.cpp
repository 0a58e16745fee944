#include "backend/cpu/cpu_backend.h"

#include <sys/mman.h>
#include <tbb/task_group.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <future>
#include <utility>

#include "base/text.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{10};

// Whether the steps cover many points, or one of them is a whole loop, which may run until the run has failed.
bool may_take_long(std::span<const Step> steps) {
  std::int64_t points = 0;
  for (const Step& step : steps) {
    if (step.task() == nullptr) continue;
    for (const Loop& loop : loops_of(*step.task())) points += loop.points();
    if (step.task_as<FusedLoop>() != nullptr || points > tuning::kMostUnwatchedHostPoints) return true;
  }
  return false;
}

class CpuMarker final : public Marker {
 public:
  bool reached() const override { return true; }
  void wait() const override {}
  void hold(StreamId /*stream*/) const override {}
  std::chrono::duration<double, std::milli> since(const Marker& earlier) const override {
    return time_ - static_cast<const CpuMarker&>(earlier).time_;
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class CpuExecutable final : public Executable {
 public:
  CpuExecutable(std::shared_ptr<const BoundPlan> made, CpuBackend& backend, HostServices& services)
      : Executable(std::move(made), backend.failures()),
        backend_(backend),
        services_(services),
        tasks_(plan().steps.size()),
        waiting_(tasks_.size()),
        successors_(tasks_.size()) {
    for (const Step* step : plan().steps) prepare(*step);
    for (const LaunchPlan::Graph& graph : plan().graphs) link(graph.steps);
  }

 private:
  void prepare(const Step& step) {
    if (step.task() == nullptr) return;
    HostTask& task = tasks_[step.id] = backend_.prepare(step, bound(), services_);
    const auto* compute = step.task_as<Compute>();
    if (compute == nullptr || !compute->guard) return;
    task = [work = std::move(task), flag = bound()->addresses[static_cast<std::size_t>(*compute->guard)]] {
      if (*flag != std::byte{}) work();
    };
  }

  void link(const Block& block) {
    cut(
        block,
        [&](std::span<const Step> steps, std::size_t first) {
          for (const Step& step : steps) {
            for (const std::uint32_t before : step.after) {
              if (before >= first) successors_[block[before].id].push_back(step.id);
            }
          }
        },
        [&](const Step& step) {
          if (const auto* control = std::get_if<Control>(&step.action)) {
            link(control->body);
            link(control->otherwise);
          }
        });
  }

  bool steps_in(const Step& step) const override {
    return std::holds_alternative<Control>(step.action) || std::holds_alternative<SpawnStep>(step.action);
  }

  void run(std::span<const Step> steps, std::size_t first, StreamId /*stream*/) override {
    std::vector<std::size_t> ready;
    bool is_chain = true;
    for (std::size_t at = 0; at < steps.size() && plan().as_graph; ++at) {
      const std::vector<std::uint32_t>& after = steps[at].after;
      waiting_[steps[at].id] = after.end() - std::lower_bound(after.begin(), after.end(), first);
      if (waiting_[steps[at].id] == 0) ready.push_back(steps[at].id);
      is_chain = is_chain && (at == 0 || (!after.empty() && after.back() + 1 == first + at));
    }
    if (is_chain) {
      for (const Step& step : steps) {
        if (!backend_.failures().is_interrupted()) interruptibly({&step, 1}, [&] { run_task(step.id); });
      }
      return;
    }
    interruptibly(steps, [&] {
      tbb::task_group group;
      for (const std::size_t id : ready) group.run([this, &group, id] { run_from(id, group); });
      group.wait();
    });
  }

  // Another thread does long work, while this one asks whether to stop.
  template <class Work>
  void interruptibly(std::span<const Step> steps, const Work& work) {
    if (!backend_.failures().should_stop || !may_take_long(steps)) return work();
    std::future<void> done = std::async(std::launch::async, work);
    while (done.wait_for(kBetweenLooks) != std::future_status::ready) backend_.failures().is_interrupted();
    done.get();
  }

  void run_task(std::size_t id) const {
    if (tasks_[id] && !backend_.failures().was_interrupted()) tasks_[id]();
  }

  // Goes on with one of the steps that each makes ready, and hands the others to other threads.
  void run_from(std::size_t start, tbb::task_group& group) {
    const std::size_t none = tasks_.size();
    for (std::size_t next = start; next != none;) {
      const std::size_t id = std::exchange(next, none);
      run_task(id);
      for (const std::size_t successor : successors_[id]) {
        if (--waiting_[successor] > 0) continue;
        if (next != none) group.run([this, &group, other = next] { run_from(other, group); });
        next = successor;
      }
    }
  }

  void drain(StreamId /*stream*/) override {}
  bool read_flag(BufferId flag, StreamId /*stream*/) override {
    return *bound()->addresses[static_cast<std::size_t>(flag)] != std::byte{};
  }

  bool refresh(std::span<const std::size_t> changed) override {
    for (const std::size_t id : changed) prepare(*plan().steps[id]);
    return true;
  }

  CpuBackend& backend_;
  HostServices& services_;
  // Each by the step's id:
  std::vector<HostTask> tasks_;
  std::vector<std::atomic<std::ptrdiff_t>> waiting_;
  std::vector<std::vector<std::size_t>> successors_;
};

// It is only advice, which the system may refuse.
void ask_for_huge_pages(void* start, std::size_t bytes) {
  if (std::align(static_cast<std::size_t>(getpagesize()), 1, start, bytes) != nullptr)
    madvise(start, bytes, MADV_HUGEPAGE);
}

}  // namespace

std::string CpuBackend::description() const {
  std::ifstream report("/proc/cpuinfo");
  for (std::string line; std::getline(report, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "CPU";
}

Memory CpuBackend::allocate(std::int64_t bytes, Place /*place*/) {
  // calloc leaves large blocks untouched until they are used.
  auto room = static_cast<std::size_t>(in_granules(bytes) + kGranuleBytes);
  void* start = std::calloc(room, 1);
  if (start == nullptr) return nullptr;
  if (bytes >= tuning::kLeastHugePagedBytes) ask_for_huge_pages(start, room);
  const std::shared_ptr<void> owner(start, std::free);
  return {owner, static_cast<std::byte*>(std::align(kGranuleBytes, 1, start, room))};
}

void CpuBackend::copy(void* to, const void* from, std::int64_t bytes) {
  if (bytes > 0) std::memcpy(to, from, static_cast<std::size_t>(bytes));
}

std::unique_ptr<Executable> CpuBackend::build(std::shared_ptr<const BoundPlan> bound, HostServices& services) {
  return std::make_unique<CpuExecutable>(std::move(bound), *this, services);
}

std::shared_ptr<const Marker> CpuBackend::mark(StreamId /*stream*/) { return std::make_shared<CpuMarker>(); }

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace mudarun
