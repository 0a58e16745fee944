#pragma once

#include <future>
#include <vector>

#include "blocked_range.h"

namespace tbb {

template <class Index, class Body>
void parallel_for(const blocked_range<Index>& range, const Body& body) {
  constexpr Index kParts = 3;
  const auto start_of = [&](Index part) { return range.begin() + (range.end() - range.begin()) * part / kParts; };
  std::vector<std::future<void>> parts;
  for (Index part = 0; part < kParts; ++part) {
    const blocked_range<Index> own(start_of(part), start_of(part + 1));
    if (own.begin() < own.end()) parts.push_back(std::async(std::launch::async, [own, &body] { body(own); }));
  }
  for (std::future<void>& part : parts) part.get();
}

template <class Index, class Body>
void parallel_for(Index first, Index end, Index step, const Body& body) {
  parallel_for(blocked_range<Index>(0, (end - first + step - 1) / step), [&](const blocked_range<Index>& own) {
    for (Index at = own.begin(); at < own.end(); ++at) body(first + at * step);
  });
}

template <class Index, class Body>
void parallel_for(Index first, Index end, const Body& body) {
  parallel_for(first, end, Index{1}, body);
}

}  // namespace tbb
