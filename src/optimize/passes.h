#pragma once

#include "optimize/region.h"

// The passes, in the order in which the driver first runs them. Each keeps what the region leaves in live buffers.
namespace mudarun::optimizer {

// Writes out short reductions term by term, and moves short axes of a domain into the thread where their points share
// work: a thread then takes all directions of a lattice, or all components of a vector.
void unroll_short_axes(Region& region);

// Makes a buffer of each slice of a temp whose slices are only used one by one, so that each can be renamed and
// recomputed as a whole.
void split_temps(Region& region);

// Makes a store to most of a buffer, such as u[1:-1] = ..., a store to all of it that keeps the rim as it is.
// Only where that lets the buffer be renamed instead of copied. Reductions over the same part grow with it.
void widen_stores(Region& region);

// Gives each overwrite of a whole buffer a version of its own, and turns swaps into changes of name.
// No edge is then needed for a write after a read. The remaining passes assume it.
void rename_versions(Region& region);

void remove_dead_stores(Region& region);

// Computes a version where it is read instead of storing it, where that moves fewer bytes at little cost.
// With `scratch_only`, just the copies that lowering has made.
void recompute_values(Region& region, bool scratch_only);

// Joins loops over one domain, and folds single values into the loops next to them. With `shifted`, a loop also joins
// one whose results it reads at other points, by computing them again.
void fuse_loops(Region& region, bool shifted, Explainer* explainer);

// Takes consecutive updates of a large array that also read a row or a column of it, as elimination and shortest paths
// do. Small kernels work out those slices first, so that the updates read the array only at their own points, and fuse.
void compute_slices_first(Region& region);

// Makes runs of stencils into sweeps, which take several steps in one pass over memory, where that promises to be
// faster. With `may_widen`, a store to part of a buffer may become a new version of all of it.
void chain_stencils(Region& region, bool may_widen);

// Gives versions memory: their own buffer's where they can have it, or else a spare. Undoes rename_versions.
void assign_storage(Region& region, Spares& spares);

// Gives a thread all the fields of a record, where a loop reads `records.T`. That changes the loop's domain, so it
// comes after fusing.
void unroll_records(Region& region);

// Joins small independent loops, whatever their shapes.
void merge_small_loops(Region& region);

// Moves every short axis into the thread, whatever that costs. A particle's components then all belong to one column,
// so that it can march. Gives whether there was any.
bool unroll_all_short_axes(Region& region);

// Whether fuse_passes and keep_in_one_block are worth trying.
bool may_fuse_passes(const Repeat& repeat);

// The nodes that do all passes of a loop inside kernels, or none. `pass` is its body, and `repeats` gives out ids for
// loops. Passes that do not depend on each other become one more axis of a kernel. Otherwise a thread marches each
// column through them.
std::vector<Node> fuse_passes(const Repeat& repeat, const Region& pass, std::int64_t& repeats);

// As fuse_passes, for a loop whose work is so tiny that one thread block can run all its passes.
std::vector<Node> keep_in_one_block(const Repeat& repeat, const Region& pass, std::int64_t& repeats);

// The nodes that must run before and after a loop that alternate_storage has changed.
struct Surround {
  Node before;
  Node after;
};

// A `while` cannot be unrolled, so its optimised body may end by copying or swapping large buffers. This puts each pair
// in the two halves of one buffer instead, and the passes take turns in which is which. `is_live` is asked about the
// start of a pass.
std::optional<Surround> alternate_storage(Node& loop, Buffers& buffers, const Machine& machine,
                                          const std::function<bool(BufferId)>& is_live);

}  // namespace mudarun::optimizer
