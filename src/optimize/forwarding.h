#pragma once

#include <optional>

#include "ir/rewriter.h"

// Taking a value from the loop that stores it, instead of from memory.
namespace mudarun::optimizer {

// Whether each element of the store's box comes from one point, which its index tells.
bool is_invertible(const Loop& loop, const Store& store);

// What an invertible store puts at `index`, computed again in `builder`.
OpId stored_at(const Loop& loop, const Store& store, Builder& builder, const std::vector<OpId>& index);

// Its ops, with each function counted as the many that it compiles to.
std::size_t code_size(const Loop& loop);

// What it takes to compute one value.
struct Cone {
  Cone(const Loop& loop, OpId value);

  std::int64_t cost = 0;  // at each point, in about the time of an addition
  int loads = 0;          // at each point
  bool can_fail = false;
  std::vector<Access> reads;  // normalized
};

}  // namespace mudarun::optimizer
