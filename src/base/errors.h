#pragma once

#include <utility>
#include <vector>

#include "base/error.h"

namespace mudarun {

// Collects the errors of checks that do not depend on one another, so that the user sees them together. It keeps one
// error for each place in a file.
class Errors {
 public:
  static constexpr std::size_t kMost = 20;

  explicit Errors(std::size_t most = kMost) : most_(most) {}

  // Runs `work`, and keeps what it throws. Gives whether it succeeded.
  template <class Work>
  bool attempt(Work&& work) {
    try {
      std::forward<Work>(work)();
      return true;
    } catch (const Error& error) {
      add(error);
      return false;
    }
  }

  // Throws as throw_if_any does once it has the most that it takes.
  void add(const Error& error);
  bool empty() const { return all_.empty(); }
  const std::vector<Error>& all() const { return all_; }
  // As one Error, in the order of their places.
  void throw_if_any() const;

 private:
  std::size_t most_;
  std::vector<Error> all_;
};

// For an error in something that may never run.
void warn_of_possible(const Error& error);

}  // namespace mudarun
