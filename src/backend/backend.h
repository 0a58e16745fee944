#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "backend/setups.h"
#include "base/error.h"
#include "eval/bindings.h"
#include "plan/compare.h"

namespace mudarun {

class CallerLink;
struct Conductor;
class Team;
class Tracer;

// Streams are made on first use.
enum class StreamId : std::size_t {};
// The stream that the program around the library has named last, through CallerLink.
inline constexpr StreamId kCallersStream{~std::size_t{0}};

// What a back end allocates is aligned to kGranuleBytes, and readable up to the next multiple of it. The deleter gives
// it back.
using Memory = std::shared_ptr<std::byte>;
inline constexpr std::int64_t kGranuleBytes = 256;
// An empty buffer still takes one granule, so that it has an address.
constexpr std::int64_t in_granules(std::int64_t bytes) { return round_up(bytes > 0 ? bytes : 1, kGranuleBytes); }

// Where host nodes print, save and load. They call it one at a time, from any thread.
class HostServices {
 public:
  virtual ~HostServices() = default;
  // Whether prints are shown at all. If not, their text need not be made.
  virtual bool prints() const = 0;
  virtual void print(const std::string& line) = 0;
  virtual void save(const std::string& path, std::span<const ArrayPart> arrays, const FileSettings& settings) = 0;
  virtual void load(const std::string& path, std::span<const ArrayPart> arrays, const FileSettings& settings) = 0;
  // Null in one process.
  virtual Team* team() const = 0;
  // Who wants to know when each step runs, if anyone does.
  virtual Tracer* tracer() { return nullptr; }
};

// The first failure of a run, whether a kernel's or a host node's.
class Failures {
 public:
  explicit Failures(FailureWord& shared) : word(shared) {}

  FailureWord& word;

  void record(const Error& error);
  // Throws it, if there is one.
  void rethrow(const Registry& registry);
  // Nothing may be running.
  void clear();

  // Asked now and then, by the thread that launches and waits. If it says yes, the run fails as interrupted.
  std::function<bool()> should_stop;
  // Whether it has said so. Only that thread may call this.
  bool is_interrupted() { return should_stop && ask(); }
  // The same without asking, for any thread.
  bool was_interrupted() const { return interrupted_; }

 private:
  bool ask();

  std::atomic<bool> interrupted_ = false;
  std::chrono::steady_clock::time_point next_question_{};
  std::mutex mutex_;
  std::optional<Error> host_error_;
};

// A point in a stream's work.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual bool reached() const = 0;
  virtual void wait() const = 0;
  // Later work on that stream starts after it.
  virtual void hold(StreamId stream) const = 0;
  // Both must have been reached.
  virtual std::chrono::duration<double, std::milli> since(const Marker& earlier) const = 0;
};

// A plan that is ready to launch. It decides nothing.
class Executable {
 public:
  virtual ~Executable() = default;

  // Returns once all work is queued, which for loops and spawns that the host runs is when they have ended.
  void launch(StreamId stream);
  // One step at a time. The plan must not be `as_graph`.
  void launch(StreamId stream, const Conductor& conductor);
  // `changed` is what changed_steps gave. False if it must be built again instead. Launches under way are not affected.
  bool update(std::shared_ptr<const BoundPlan> bound, std::span<const std::size_t> changed);

 protected:
  Executable(std::shared_ptr<const BoundPlan> bound, Failures& failures)
      : bound_(std::move(bound)), failures_(failures) {}

  const std::shared_ptr<const BoundPlan>& bound() const { return bound_; }
  const LaunchPlan& plan() const { return *bound_->plan; }

  // Whether the host runs this loop, branch or spawn, or starts this task by itself.
  virtual bool steps_in(const Step& step) const = 0;
  // Runs or queues one task that the host starts, or consecutive steps of a block at none of which it steps in. The
  // first is number `first`.
  virtual void run(std::span<const Step> steps, std::size_t first, StreamId stream) = 0;
  virtual void drain(StreamId stream) = 0;
  // Drains the stream first.
  virtual bool read_flag(BufferId flag, StreamId stream) = 0;
  virtual bool refresh(std::span<const std::size_t> changed) = 0;

  // Calls `segment` as `run` would be called for this block, and `control` for the steps between.
  template <class Segment, class OnControl>
  void cut(const Block& block, const Segment& segment, const OnControl& control) const {
    std::size_t first = 0;
    for (std::size_t at = 0; at <= block.size(); ++at) {
      if (at < block.size() && !steps_in(block[at])) continue;
      if (at > first) segment(std::span(block).subspan(first, at - first), first);
      if (at < block.size()) control(block[at]);
      first = at + 1;
    }
  }

 private:
  struct Launch;
  void run_graph(std::size_t graph, Launch& launch);
  void run_block(const Block& block, Launch& launch, std::vector<std::size_t>& tails);
  void run_control(const Step& step, Launch& launch, std::vector<std::size_t>& tails);

  std::shared_ptr<const BoundPlan> bound_;
  Failures& failures_;
  bool uncut_ = false;  // known to have no step that the host runs
};

// Thrown by Backend::build where the driver refuses a plan that may do with host control instead.
struct DeviceControlRefused : Error {
  using Error::Error;
};

// Thrown by Backend::build and Executable::update for a launcher that the host must call at each launch instead.
struct CaptureRefused : Error {
  CaptureRefused(const Step& step, const std::string& why);

  const ModuleEntry* entry;
  std::runtime_error reason;  // unlike a string, it copies without throwing
};

// How the message of a fault starts when it is not known whose it is.
inline constexpr std::string_view kUnplacedFault = "a kernel faulted on the GPU";

class Backend {
 public:
  virtual ~Backend() = default;

  // "cpu" or "cuda"
  virtual std::string kind() const = 0;
  // "NVIDIA H100 80GB HBM3"
  virtual std::string description() const = 0;
  virtual Machine machine() const = 0;
  virtual Failures& failures() = 0;

  virtual std::int64_t free_bytes(Place place) = 0;
  // Zeroed. Null if there is not enough.
  virtual Memory allocate(std::int64_t bytes, Place place) = 0;
  // Between any two places, at once: the caller sees to it that no launch is using either.
  virtual void copy(void* to, const void* from, std::int64_t bytes) = 0;

  // Throws Status::BadInput if this device cannot launch the step, which is a user's kernel, as `build` would.
  virtual void admit(const Step& /*step*/) {}
  virtual std::unique_ptr<Executable> build(std::shared_ptr<const BoundPlan> bound, HostServices& services) = 0;
  virtual std::shared_ptr<const Marker> mark(StreamId stream) = 0;
  // Waits for all that has been launched through this back end, and for nothing else.
  virtual void finish() = 0;
  // Lets launches run again after a failure. Nothing may be running.
  virtual void clear_failure() { failures().clear(); }
  // Null unless the device has streams.
  virtual CallerLink* caller() { return nullptr; }

  // The memory of the module's __device__ and __constant__ variables.
  virtual std::vector<std::span<std::byte>> variables_of(const std::shared_ptr<const UserModule>& /*module*/) {
    return {};
  }
  // From now on allocations end where their bytes do, so that a sanitizer sees an overrun by one element.
  virtual void allocate_exactly() {}
  Setups& setups() { return setups_; }

  // All ranks call it at the same point, before they build.
  virtual void join(Team& joined) { team_ = &joined; }
  // Null in one process.
  Team* team() const { return team_; }

 private:
  Setups setups_;
  Team* team_ = nullptr;
};

std::unique_ptr<Backend> make_cpu_backend();

// What the operating system would let this process have.
std::int64_t free_host_bytes();

}  // namespace mudarun
