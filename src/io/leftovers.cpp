#include "io/leftovers.h"

#include <set>

#include "base/error.h"

namespace mudarun {

namespace fs = std::filesystem;

struct Leftovers::List {
  static List& one() {
    static List instance;
    return instance;
  }

  std::mutex mutex;
  std::set<fs::path> paths;
  bool abandoned = false;
};

Leftovers::Leftovers() : list_(List::one()), lock_(list_.mutex) {}

void Leftovers::add(const fs::path& path) { list_.paths.insert(path); }
void Leftovers::forget(const fs::path& path) { list_.paths.erase(path); }

void Leftovers::remove(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
  forget(path);
}

void Leftovers::abandon() {
  list_.abandoned = true;
  while (!list_.paths.empty()) remove(fs::path(*list_.paths.begin()));
}

void Leftovers::check_not_abandoned() const {
  if (list_.abandoned) throw Error(Status::Interrupted, "interrupted");
}

}  // namespace mudarun
