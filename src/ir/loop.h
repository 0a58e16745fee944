#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/operation.h"
#include "base/view.h"

// The loop IR: what one kernel does at each point of its domain.
namespace mudarun {

using OpId = std::uint32_t;

enum class Reducer : std::uint8_t { Sum, Min, Max, Product };
Operation operation_of(Reducer reducer);
Scalar identity_of(Reducer reducer, Type type);

// Axes from this number on are inner axes: each is walked by a Reduce op, within one point of the domain.
inline constexpr std::size_t kFirstInnerAxis = 16;
inline constexpr std::uint32_t kInnerAxes = ~0U << kFirstInnerAxis;

struct Op {
  enum class Kind : std::uint8_t {
    Constant,  // `number` holds its bits
    Argument,  // slot `number` of the graph's arguments, which `set` can change
    Failed,    // whether the run has failed
    // Indices, of type I64, whose values lie in `range`:
    Axis,       // the point's coordinate on axis `number`
    Counter,    // how many passes of `repeat` number `number` have ended
    Affine,     // number + the sum of factors[i] * args[i]
    Quotient,   // args[0] // number
    Remainder,  // args[0] % number
    Clamp,      // args[0], kept within window[0]
    Checked,    // the integer args[0] as an index into window[0]; outside it, failure `number` and 0
    // Values:
    Inside,  // whether the index args[0] lies in window[0]
    Load,    // buffer[args]; outside `window` it touches no memory and gives any value
    Total,   // the `number` partial results in `buffer`, reduced to one
    // args[0], reduced as the inner axis `number` walks window[0]. Further args are checks made along the way.
    Reduce,
    Apply,  // `operation` on args
    Cast,
    Select,   // args[0] ? args[1] : args[2]
    Require,  // args[0]; where that is false, failure `number`
  };

  Kind kind = Kind::Constant;
  Type type = Type::I64;
  Operation operation = Operation::Add;
  Reducer reducer = Reducer::Sum;
  BufferId buffer{};
  std::int64_t number = 0;
  std::vector<OpId> args{};
  Shape factors{};
  Box window{};
  // These two follow from the rest.
  Range range{};
  std::uint32_t axes = 0;  // a bit for each axis that it varies along

  bool is_index() const { return kind >= Kind::Axis && kind <= Kind::Checked; }
  bool can_fail() const {
    return kind == Kind::Checked || kind == Kind::Require || (kind == Kind::Reduce && args.size() > 1);
  }
  // Whether it has a value only within a Reduce.
  bool is_inner() const { return (axes & kInnerAxes) != 0; }
  bool reads() const { return kind == Kind::Load || kind == Kind::Total; }
  Scalar constant() const { return {type, static_cast<std::uint64_t>(number)}; }
  bool operator==(const Op&) const = default;
};

struct Store {
  BufferId buffer{};
  std::vector<OpId> index;
  OpId value = 0;
  Box box{};                       // holds every element that it writes
  bool accumulates = false;        // combines the value with the element, which several points may do
  std::optional<OpId> mask{};      // it happens only where this holds
  Reducer reducer = Reducer::Sum;  // how it accumulates
  // If above 1, the domain has two axes, and each run of this many rows accumulates into buffer[i0 // run, i1], which
  // starts empty and has no other use in the loop. One thread takes all of a run's rows: see in_row_order.
  std::int64_t run = 1;

  bool operator==(const Store&) const = default;
};

struct Reduction {
  Reducer reducer = Reducer::Sum;
  OpId value = 0;
  BufferId buffer{};
  Box box;  // all of the buffer

  bool operator==(const Reduction&) const = default;
};

// At each point all loads come before all stores, and points run in any order: no point reads what another writes.
// A store that is the same at every point, and does not accumulate, happens once.
struct Loop {
  Shape domain;           // no extent is 0
  std::vector<Op> ops{};  // each after its arguments, and no two alike
  std::vector<Store> stores{};
  // Each reduces the whole domain to as many partial results as its buffer holds; all have the same number.
  std::vector<Reduction> reductions{};

  std::int64_t points() const { return count_of(domain); }
  std::int64_t partials() const { return reductions.empty() ? 0 : count_of(reductions.front().box); }
  bool can_fail() const;
  bool has_reduce_ops() const;
  // The `run` of its stores, which is the same for all that have one.
  std::int64_t run() const;
  // Whether its points are tied together in rows: see ir/rows.h.
  bool has_rows() const { return has_reduce_ops() || run() > 1; }
  bool happens_once(const Store& store) const;
  bool operator==(const Loop&) const = default;
};

// Calls `visit` on a reference to each mention of a buffer.
template <class SomeLoop, class Visit>
void for_each_buffer(SomeLoop& loop, const Visit& visit) {
  for (auto& op : loop.ops) {
    if (op.reads()) visit(op.buffer);
  }
  for (auto& store : loop.stores) visit(store.buffer);
  for (auto& reduction : loop.reductions) visit(reduction.buffer);
}

// The ops that `roots` are computed from, themselves included, in order.
std::vector<OpId> cone_of(const std::vector<Op>& ops, const std::vector<OpId>& roots);

// What a Reduce op evaluates, in order. A Reduce within it counts as one op.
struct ReduceBody {
  std::vector<OpId> ops;     // anew at each position on its inner axis
  std::vector<OpId> inputs;  // their other arguments, once
};
ReduceBody body_of(const std::vector<Op>& ops, const Op& reduce);

void append_accesses(const Loop& loop, std::vector<Access>& accesses);

// An index as a constant plus multiples of indices that are not themselves Affine.
struct Linear {
  std::int64_t constant = 0;
  std::vector<std::pair<OpId, std::int64_t>> terms{};  // sorted, and no factor is 0

  void add(const Linear& other, std::int64_t factor);
  bool operator==(const Linear&) const = default;
};

Linear linear_form(const std::vector<Op>& ops, OpId index);
Range range_of(const std::vector<Op>& ops, const Linear& form);

// The row-major position of `index` in a buffer of that shape.
Linear flat_position(const std::vector<Op>& ops, const std::vector<OpId>& index, const Shape& shape);

// The value of a constant, of an index that is a plain number, or of a load at such indices from a constant table.
std::optional<Scalar> constant_value(const std::vector<Op>& ops, OpId id, const Buffers& buffers);

// Whether two indices into one buffer differ whichever points they are taken at, as x[::2] and x[1::2] do, or the rows
// k and k + 1 for a counter k.
bool never_meet(const std::vector<Op>& ops, const std::vector<OpId>& a, const std::vector<OpId>& b);

// Whether two stores may write one element, at one point or at two.
bool may_meet(const Loop& loop, const Store& a, const Store& b);

// Whether no two points store to one element.
bool is_one_to_one(const Loop& loop, const Store& store);

// Whether the store writes point p to element p of a buffer of this shape, axes of extent 1 aside.
bool covers(const Loop& loop, const Store& store, const Shape& shape);

// Whether the loop breaks its contract: some point reads or overwrites what another writes.
bool has_race(const Loop& loop);

}  // namespace mudarun
