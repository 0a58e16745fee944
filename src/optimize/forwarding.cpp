#include "optimize/forwarding.h"

#include <algorithm>
#include <cstdlib>

namespace mudarun::optimizer {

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

std::vector<OpId> point_storing(const Loop& loop, const Store& store, Builder& builder,
                                const std::vector<OpId>& index) {
  std::vector<OpId> point(loop.domain.size());
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    const Linear form = linear_form(loop.ops, store.index[axis]);
    for (const auto& [term, sign] : form.terms)
      point[loop.ops[term].number] = builder.affine(index[axis], sign, -sign * form.constant);
  }
  return point;
}

OpId stored_at(const Loop& loop, const Store& store, Builder& builder, const std::vector<OpId>& index) {
  return Rewriter(loop, builder, point_storing(loop, store, builder, index))(store.value);
}

bool fills_its_box(const Loop& loop, const Store& store) {
  return !store.accumulates && !store.mask && count_of(store.box) == loop.points() && is_one_to_one(loop, store);
}

bool overwrites(const Loop& loop, BufferId buffer, const Shape& shape) {
  std::vector<Box> filled;
  std::int64_t count = 0;
  for (const Store& store : loop.stores) {
    if (store.buffer != buffer) continue;
    if (covers(loop, store, shape)) return true;
    if (!fills_its_box(loop, store) ||
        std::ranges::any_of(filled, [&](const Box& box) { return overlap(box, store.box); }))
      return false;
    filled.push_back(store.box);
    count += count_of(store.box);
  }
  return count == count_of(shape);
}

}  // namespace mudarun::optimizer
