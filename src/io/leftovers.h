#pragma once

#include <filesystem>
#include <mutex>

namespace mudarun {

// Exclusive access to the list of the files and folders that this process must not leave behind. Hold it while one is
// made, renamed or removed, so that `abandon` never sees the list and the disk disagree.
class Leftovers {
 public:
  Leftovers();

  void add(const std::filesystem::path& path);
  void forget(const std::filesystem::path& path);
  // From the list and from the disk.
  void remove(const std::filesystem::path& path);

  // For a process about to exit: removes them all.
  void abandon();
  // Throws Status::Interrupted if that has happened, since nothing may be made or finished after it.
  void check_not_abandoned() const;

 private:
  struct List;
  List& list_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace mudarun
