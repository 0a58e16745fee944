#include "measure/step_order.h"

#include <numeric>
#include <queue>

namespace mudarun {
namespace {

// SplitMix64's output function.
std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31U);
}

template <class Priority>
std::vector<std::size_t> highest_first(const Block& block, const Priority& priority) {
  std::vector<std::vector<std::size_t>> successors(block.size());
  std::vector<std::size_t> waiting(block.size());
  std::priority_queue<std::pair<std::uint64_t, std::size_t>> ready;
  for (std::size_t at = 0; at < block.size(); ++at) {
    for (const std::uint32_t before : block[at].after) successors[before].push_back(at);
    waiting[at] = block[at].after.size();
    if (waiting[at] == 0) ready.emplace(priority(block[at]), at);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top().second);
    ready.pop();
    for (const std::size_t next : successors[order.back()]) {
      if (--waiting[next] == 0) ready.emplace(priority(block[next]), next);
    }
  }
  return order;
}

}  // namespace

std::vector<std::size_t> written_order(const Block& block) {
  std::vector<std::size_t> order(block.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<std::size_t> backward_order(const Block& block) {
  return highest_first(block, [](const Step& step) { return step.id; });
}

std::vector<std::size_t> shuffled_order(const Block& block, std::uint64_t seed) {
  return highest_first(block, [seed](const Step& step) { return scramble(scramble(seed) + step.id); });
}

}  // namespace mudarun
