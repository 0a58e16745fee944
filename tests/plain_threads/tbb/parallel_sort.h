#pragma once

#include <algorithm>

namespace tbb {

// None of our code runs inside a sort.
template <class Iterator>
void parallel_sort(Iterator first, Iterator last) {
  std::sort(first, last);
}

}  // namespace tbb
