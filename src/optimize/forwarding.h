#pragma once

#include <optional>

#include "ir/cost.h"
#include "ir/rewriter.h"

// Taking a value from the loop that stores it, instead of from memory.
namespace mudarun::optimizer {

// Whether each element of the store's box comes from one point, which its index tells.
bool is_invertible(const Loop& loop, const Store& store);

// The point of the loop at which an invertible store writes `index`, in `builder`.
std::vector<OpId> point_storing(const Loop& loop, const Store& store, Builder& builder, const std::vector<OpId>& index);

// What an invertible store puts at `index`, computed again in `builder`.
OpId stored_at(const Loop& loop, const Store& store, Builder& builder, const std::vector<OpId>& index);

// Whether the store writes every element of its box.
bool fills_its_box(const Loop& loop, const Store& store);

// Whether the loop's stores together write every element of a buffer of that shape.
bool overwrites(const Loop& loop, BufferId buffer, const Shape& shape);

}  // namespace mudarun::optimizer
