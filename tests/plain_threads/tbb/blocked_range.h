#pragma once

#include <cstddef>

namespace tbb {

template <class Index>
class blocked_range {
 public:
  blocked_range(Index first, Index end, std::size_t /*grain*/ = 1) : first_(first), end_(end) {}

  Index begin() const { return first_; }
  Index end() const { return end_; }

 private:
  Index first_;
  Index end_;
};

}  // namespace tbb
