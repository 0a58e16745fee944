#include "optimize/forwarding.h"

#include <cstdlib>

namespace mudarun::optimizer {
namespace {

constexpr std::int64_t kCostOfFunction = 12;
// Each sine brings its own slow path for huge angles.
constexpr std::int64_t kSizeOfPeriodic = 40;
constexpr std::int64_t kCostOfRandom = 60;

std::int64_t cost_of(const Op& op) {
  if (op.is_index() || op.kind == Op::Kind::Inside) return 0;
  if (op.kind != Op::Kind::Apply) return 1;
  using enum Operation;
  if (op.operation == Uniform || op.operation == Normal) return kCostOfRandom;
  const bool divides = op.operation >= Divide && op.operation <= Power;
  return divides || op.operation == Arctan2 || (op.operation >= Sqrt && op.operation <= Erf) ? kCostOfFunction : 1;
}

}  // namespace

bool is_invertible(const Loop& loop, const Store& store) {
  std::size_t walked = 0;
  for (const OpId index : store.index) {
    const Linear form = linear_form(loop.ops, index);
    if (form.terms.empty()) continue;
    if (form.terms.size() > 1 || std::abs(form.terms[0].second) != 1 ||
        loop.ops[form.terms[0].first].kind != Op::Kind::Axis)
      return false;
    ++walked;
  }
  return walked == loop.domain.size() && !store.accumulates && !store.mask && is_one_to_one(loop, store);
}

OpId stored_at(const Loop& loop, const Store& store, Builder& builder, const std::vector<OpId>& index) {
  std::vector<OpId> point(loop.domain.size());
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    const Linear form = linear_form(loop.ops, store.index[axis]);
    for (const auto& [term, sign] : form.terms)
      point[loop.ops[term].number] = builder.affine(index[axis], sign, -sign * form.constant);
  }
  return Rewriter(loop, builder, std::move(point))(store.value);
}

std::size_t code_size(const Loop& loop) {
  std::int64_t size = 0;
  for (const Op& op : loop.ops) {
    const bool periodic =
        op.kind == Op::Kind::Apply && op.operation >= Operation::Sin && op.operation <= Operation::Tan;
    size += periodic ? kSizeOfPeriodic : std::clamp<std::int64_t>(cost_of(op), 1, kCostOfFunction);
  }
  return static_cast<std::size_t>(size);
}

Cone::Cone(const Loop& loop, OpId value) {
  std::vector<bool> needed(value + 1);
  needed[value] = true;
  for (OpId id = value + 1; id-- > 0;) {
    if (!needed[id]) continue;
    const Op& op = loop.ops[id];
    for (const OpId arg : op.args) needed[arg] = true;
    cost += op.axes != 0 ? cost_of(op) : 0;
    loads += op.reads() && op.axes != 0 ? 1 : 0;
    can_fail = can_fail || op.can_fail();
    if (op.reads()) reads.push_back({op.buffer, false, op.window});
  }
  normalize(reads);
}

}  // namespace mudarun::optimizer
