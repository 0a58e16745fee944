#include "ir/loop.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <queue>
#include <set>

#include "ir/rows.h"

namespace mudarun {

Operation operation_of(Reducer reducer) {
  switch (reducer) {
    case Reducer::Sum: return Operation::Add;
    case Reducer::Min: return Operation::Minimum;
    case Reducer::Max: return Operation::Maximum;
    case Reducer::Product: break;
  }
  return Operation::Multiply;
}

Scalar identity_of(Reducer reducer, Type type) {
  if (reducer == Reducer::Sum || reducer == Reducer::Product) return Scalar::of(reducer == Reducer::Product).to(type);
  if (type == Type::Bool) return Scalar::of(reducer == Reducer::Min);
  const double infinity = std::numeric_limits<double>::infinity();
  return Scalar::of(reducer == Reducer::Min ? infinity : -infinity).to(type);
}

bool Loop::can_fail() const {
  return std::any_of(ops.begin(), ops.end(), [](const Op& op) { return op.can_fail(); });
}

bool Loop::has_reduce_ops() const {
  return std::any_of(ops.begin(), ops.end(), [](const Op& op) { return op.kind == Op::Kind::Reduce; });
}

std::int64_t Loop::run() const { return stores.empty() ? 1 : std::ranges::max_element(stores, {}, &Store::run)->run; }

bool Loop::happens_once(const Store& store) const { return axes_of(*this, store) == 0 && !store.accumulates; }

std::vector<OpId> cone_of(const std::vector<Op>& ops, const std::vector<OpId>& roots) {
  std::vector<OpId> cone;
  for (std::priority_queue<OpId> waiting(roots.begin(), roots.end()); !waiting.empty();) {
    const OpId id = waiting.top();
    waiting.pop();
    if (!cone.empty() && cone.back() == id) continue;
    cone.push_back(id);
    for (const OpId arg : ops[id].args) waiting.push(arg);
  }
  std::reverse(cone.begin(), cone.end());
  return cone;
}

ReduceBody body_of(const std::vector<Op>& ops, const Op& reduce) {
  ReduceBody body;
  for (std::set<OpId> reached(reduce.args.begin(), reduce.args.end()); !reached.empty();) {
    const OpId id = reached.extract(std::prev(reached.end())).value();
    const Op& op = ops[id];
    const bool varies = (op.axes >> reduce.number & 1U) != 0;
    (varies ? body.ops : body.inputs).push_back(id);
    if (!varies) continue;
    for (const OpId arg : op.kind == Op::Kind::Reduce ? body_of(ops, op).inputs : op.args) reached.insert(arg);
  }
  std::reverse(body.ops.begin(), body.ops.end());
  std::reverse(body.inputs.begin(), body.inputs.end());
  return body;
}

void append_accesses(const Loop& loop, std::vector<Access>& accesses) {
  for (const Op& op : loop.ops) {
    if (op.reads()) accesses.push_back({op.buffer, false, op.window});
  }
  for (const Store& store : loop.stores) {
    accesses.push_back({store.buffer, true, store.box});
    if (store.accumulates) accesses.push_back({store.buffer, false, store.box});
  }
  for (const Reduction& reduction : loop.reductions) accesses.push_back({reduction.buffer, true, reduction.box});
}

void Linear::add(const Linear& other, std::int64_t factor) {
  constant += other.constant * factor;
  for (const auto& [op, multiple] : other.terms) {
    const auto at =
        std::lower_bound(terms.begin(), terms.end(), op, [](const auto& term, OpId id) { return term.first < id; });
    if (at != terms.end() && at->first == op) {
      at->second += multiple * factor;
    } else {
      terms.insert(at, {op, multiple * factor});
    }
  }
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
}

Linear linear_form(const std::vector<Op>& ops, OpId index) {
  const Op& op = ops[index];
  if (op.kind != Op::Kind::Affine) return {0, {{index, 1}}};
  Linear form{op.number};
  for (std::size_t term = 0; term < op.args.size(); ++term) form.terms.emplace_back(op.args[term], op.factors[term]);
  return form;
}

Range range_of(const std::vector<Op>& ops, const Linear& form) {
  Range range{form.constant, form.constant + 1};
  for (const auto& [op, factor] : form.terms) range = range.plus(ops[op].range, factor);
  return range;
}

Linear flat_position(const std::vector<Op>& ops, const std::vector<OpId>& index, const Shape& shape) {
  Linear position;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    position.add(linear_form(ops, index[axis]), stride);
  return position;
}

std::optional<Scalar> constant_value(const std::vector<Op>& ops, OpId id, const Buffers& buffers) {
  const Op& op = ops[id];
  if (op.kind == Op::Kind::Constant) return op.constant();
  if (op.kind == Op::Kind::Affine && op.args.empty()) return Scalar::of(op.number);
  if (op.kind != Op::Kind::Load || !buffers[op.buffer].contents) return std::nullopt;
  const ArrayRef& table = **buffers[op.buffer].contents;
  const Linear place = flat_position(ops, op.args, table.shape);
  if (!place.terms.empty() || place.constant < 0 || place.constant >= count_of(table.shape)) return std::nullopt;
  return table.at(place.constant);
}

bool never_meet(const std::vector<Op>& ops, const std::vector<OpId>& a, const std::vector<OpId>& b) {
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    // Terms cancel in the difference only if they are the same at every point.
    Linear gap = linear_form(ops, a[axis]);
    Linear other = linear_form(ops, b[axis]);
    const auto varying = std::stable_partition(other.terms.begin(), other.terms.end(),
                                               [&](const auto& term) { return ops[term.first].axes == 0; });
    gap.add({other.constant, {other.terms.begin(), varying}}, -1);
    for (auto term = varying; term != other.terms.end(); ++term) gap.terms.emplace_back(term->first, -term->second);
    std::int64_t step = 0;
    for (const auto& term : gap.terms) step = std::gcd(step, term.second);
    if (!range_of(ops, gap).contains({0, 1}) || (step > 1 && gap.constant % step != 0)) return true;
  }
  return false;
}

bool may_meet(const Loop& loop, const Store& a, const Store& b) {
  return a.buffer == b.buffer && overlap(a.box, b.box) && !never_meet(loop.ops, a.index, b.index);
}

bool is_one_to_one(const Loop& loop, const Store& store) {
  std::uint32_t told_apart = 0;
  for (const OpId index : store.index) {
    Linear form = linear_form(loop.ops, index);
    std::erase_if(form.terms, [&](const auto& term) { return loop.ops[term.first].axes == 0; });
    if (form.terms.size() == 1 && loop.ops[form.terms[0].first].kind == Op::Kind::Axis)
      told_apart |= loop.ops[index].axes;
  }
  return std::popcount(told_apart) ==
         std::count_if(loop.domain.begin(), loop.domain.end(), [](std::int64_t extent) { return extent > 1; });
}

bool covers(const Loop& loop, const Store& store, const Shape& shape) {
  if (store.accumulates || store.mask) return false;
  std::int64_t next = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Op& index = loop.ops[store.index[axis]];
    if (shape[axis] == 1) continue;
    if (index.kind != Op::Kind::Axis || index.number != next++ || index.range.size() != shape[axis]) return false;
  }
  return true;
}

bool has_race(const Loop& loop) {
  for (const Reduction& reduction : loop.reductions) {
    int mentions = 0;
    for_each_buffer(loop, [&](BufferId buffer) { mentions += buffer == reduction.buffer ? 1 : 0; });
    if (mentions > 1) return true;
  }
  // Only a reduction of the row itself is sure to have ended before the row's stores.
  const bool level = std::all_of(loop.ops.begin(), loop.ops.end(), [rows = row_axes(loop)](const Op& op) {
    return op.kind != Op::Kind::Reduce || op.is_inner() ||
           (op.axes != 0 && static_cast<std::size_t>(std::bit_width(op.axes)) == rows);
  });
  const std::size_t rows = level ? row_axes(loop) : kFirstInnerAxis;
  for (const Store& store : loop.stores) {
    const bool own_element = !store.accumulates && is_one_to_one(loop, store);
    for (const Op& op : loop.ops) {
      if (!op.reads() || op.buffer != store.buffer || !overlap(op.window, store.box)) continue;
      if (op.kind == Op::Kind::Total) return true;
      if (loop.points() == 1 || (own_element && op.args == store.index)) continue;
      if (op.is_inner() && !store.accumulates && in_same_row(loop.ops, rows, op.args, store.index)) continue;
      if (!never_meet(loop.ops, op.args, store.index)) return true;
    }
    for (const Store* other = loop.stores.data(); other != &store; ++other) {
      if (other->accumulates && store.accumulates && other->reducer == store.reducer &&
          std::max(other->run, store.run) == 1)
        continue;
      if (may_meet(loop, *other, store)) return true;
    }
  }
  return false;
}

}  // namespace mudarun
