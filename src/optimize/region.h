#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "base/machine.h"
#include "ir/compute_graph.h"
#include "schedule/tuning.h"

namespace mudarun::optimizer {

// One task of a region.
struct Item {
  Item(Task work, Origins from, std::vector<Access> tokens, const Buffers& buffers);

  Task task;
  Origins origins;
  std::vector<Access> order;
  std::vector<Access> accesses;  // normalized, its order included
  std::size_t part = 0;          // as a Node's

  // Its loop, if that is a kernel of our choosing over device memory alone.
  const Loop* loop() const { return open_ ? std::get<Compute>(task).loop.get() : nullptr; }
  // As loop(), leaving out loops with rows, whose points are no small pieces of work.
  const Loop* fusable() const { return open_ && !loop()->has_rows() ? loop() : nullptr; }
  bool is_swap() const { return open_ && std::get<Compute>(task).is_swap; }
  void replace(Task work, const Buffers& buffers);
  void replace(Loop made, const Buffers& buffers) { replace(Compute{Shared(std::move(made))}, buffers); }
  // Takes on the other's origins, and its order at the next `replace`.
  void absorb(const Item& other);
  bool reads(BufferId buffer) const;

 private:
  bool open_ = false;
};

// Whether the node can be part of a region.
bool is_plain_work(const Node& node);

// Straight-line work between two loops, conditions, events or spawns.
// Once it is renamed, each overwrite of a whole buffer makes a version: a new buffer, with no memory yet.
struct Region {
  Buffers& buffers;
  const Machine& machine;
  // Whether anything after the region reads what a declared or scratch buffer then holds.
  std::function<bool(BufferId)> is_live;
  std::vector<Item> items{};

  std::unordered_map<BufferId, BufferId> homes{};  // of each version, the buffer that was overwritten
  std::map<BufferId, BufferId> finals{};  // of each buffer that is overwritten or swapped, what holds its last value
  std::map<BufferId, Origins> last_changes{};         // and the node that did so
  std::map<BufferId, std::set<BufferId>> partners{};  // that it is swapped with
  std::set<BufferId> results{};                       // the `finals` of live buffers

  bool is_version(BufferId id) const { return homes.contains(id); }
  BufferId home_of(BufferId id) const { return is_version(id) ? homes.at(id) : id; }
  // Whether what it holds at the region's end is needed.
  bool outlives(BufferId id) const {
    return results.contains(id) || (!is_version(id) && !finals.contains(id) && is_live(id));
  }
  // For each buffer, the items that read it, or that write it, in order.
  std::unordered_map<BufferId, std::vector<std::size_t>> users(bool writing) const;
};

// Spare storage for the versions of each buffer, which regions share.
using Spares = std::map<BufferId, std::vector<BufferId>>;

// Says why two nodes were not fused, once for each pair.
class Explainer {
 public:
  void not_fused(const Item& first, const Item& second, std::string_view why);

 private:
  std::set<std::string> told_;
};

using tuning::kMostOps, tuning::kMostOutputs, tuning::kSmallPoints;

}  // namespace mudarun::optimizer
