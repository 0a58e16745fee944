#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ir/loop.h"

namespace mudarun {

// Stencil loops that run as one pass over memory. It means the same as its stages, one after another.
// The stages share a domain of one or two axes. Each covers its outputs, which no other stage writes and no earlier
// one reads, and reads the outputs of earlier stages only at a Neighbour of its own point.
struct Sweep {
  std::vector<Loop> stages;
  std::vector<BufferId> unstored;  // outputs that nothing after the sweep reads, and that have no memory

  bool is_stored(BufferId buffer) const {
    return std::find(unstored.begin(), unstored.end(), buffer) == unstored.end();
  }
  bool operator==(const Sweep&) const = default;
};

// An index that stands a fixed step from the point, on one axis.
struct Neighbour {
  enum class Beyond : std::uint8_t { Unused, Edge, Wrapped };  // what it is outside the domain

  std::int64_t offset = 0;
  Beyond beyond = Beyond::Unused;
};

inline constexpr std::int64_t kFarthestNeighbour = 4;

// A Neighbour for each axis, if the load is from a buffer of the domain's shape and has that form.
std::optional<std::vector<Neighbour>> neighbours_of(const Loop& loop, const Op& load, const Buffers& buffers);

}  // namespace mudarun
