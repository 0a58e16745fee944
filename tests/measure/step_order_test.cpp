#include "measure/step_order.h"

#include <doctest/doctest.h>

#include <set>

namespace mudarun {
namespace {

using Order = std::vector<std::size_t>;

Block block_of(const std::vector<std::vector<std::uint32_t>>& edges) {
  Block block;
  for (const std::vector<std::uint32_t>& after : edges)
    block.push_back({.action = Join{}, .origins = {}, .after = after, .id = block.size()});
  return block;
}

TEST_CASE("the_backward_order_runs_early_steps_as_late_as_it_may") {
  CHECK(backward_order(block_of({{}, {}, {1}, {0, 2}})) == Order{1, 2, 0, 3});
}

TEST_CASE("seeds_reach_every_legal_order_and_no_other") {
  std::set<Order> orders;
  for (std::uint64_t seed = 0; seed < 100; ++seed) orders.insert(shuffled_order(block_of({{}, {}, {1}, {0, 2}}), seed));
  CHECK(orders == std::set<Order>{{0, 1, 2, 3}, {1, 0, 2, 3}, {1, 2, 0, 3}});
}

TEST_CASE("later_steps_leave_the_order_of_earlier_ones_alone") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Order whole = shuffled_order(block_of({{}, {}, {0}, {}, {1}, {}}), seed);
    std::erase_if(whole, [](std::size_t at) { return at >= 4; });
    CHECK(whole == shuffled_order(block_of({{}, {}, {0}, {}}), seed));
  }
}

}  // namespace
}  // namespace mudarun
