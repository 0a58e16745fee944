#pragma once

#include <future>
#include <utility>
#include <vector>

// ThreadSanitizer cannot see how oneTBB's library orders its tasks, so that build takes the headers of this folder in
// place of oneTBB's. Every task gets a thread, and nothing orders two tasks but what oneTBB also promises.
namespace tbb {

class task_group {
 public:
  template <class Task>
  void run(Task task) {
    started().push_back(std::async(std::launch::async, [this, task] {
      task();
      wait();
    }));
  }

  // Each thread waits for those that it has started, so no lock hides a race between them.
  void wait() {
    for (std::future<void>& task : std::exchange(started(), {})) task.get();
  }

 private:
  static std::vector<std::future<void>>& started() {
    thread_local std::vector<std::future<void>> tasks;
    return tasks;
  }
};

}  // namespace tbb
