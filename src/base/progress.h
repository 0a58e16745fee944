#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace mudarun {

// A line on the terminal that says how far some work is and how long it will take. It appears once the work has lasted
// a second, and goes with this object. One made while `can_show` is false does nothing, so nested work needs no care.
class Progress {
 public:
  // How much is done. It is called from another thread.
  using Poll = std::function<std::int64_t()>;

  // A `total` of 0 is one that is not known.
  Progress(std::string label, std::int64_t total, Poll poll = {});
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() = default;

  void set(std::int64_t done) { done_.store(done, std::memory_order_relaxed); }
  void set_label(std::string label);

  // Standard error is a terminal, -q is not given, and no other Progress has the line.
  static bool can_show();
  // Clears the line, and keeps it away while the lock is held. Take it around other output.
  [[nodiscard]] static std::unique_lock<std::mutex> pause();

 private:
  void show_until(const std::stop_token& stop);

  std::string label_;
  std::int64_t total_;
  Poll poll_;
  std::atomic<std::int64_t> done_ = 0;
  std::jthread thread_;
};

}  // namespace mudarun
