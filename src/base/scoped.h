#pragma once

#include <utility>

namespace mudarun {

// Sets a variable until the end of the scope.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, T value) : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = std::move(old_); }

 private:
  T& variable_;
  T old_;
};

}  // namespace mudarun
