#include "optimize/forwarding.h"
#include "optimize/passes.h"

namespace mudarun::optimizer {
namespace {

OpId is_written(Builder& builder, const Store& store, const std::vector<OpId>& index) {
  OpId inside = builder.constant(Scalar::of(true));
  for (std::size_t axis = 0; axis < index.size(); ++axis)
    inside = builder.apply(Operation::BitAnd, inside, builder.inside(index[axis], store.box[axis]));
  return inside;
}

Loop widened(const Loop& loop, const Buffer& buffer) {
  const Store& store = loop.stores.front();
  Builder builder(domain_of(buffer.shape));
  const std::vector<OpId> point = builder.point(buffer.shape);
  const OpId inside = is_written(builder, store, point);
  const OpId fresh = stored_at(loop, store, builder, point);
  const OpId old = builder.load(store.buffer, buffer.type, point, whole_box(buffer.shape));
  builder.store({store.buffer, point, builder.select(inside, fresh, old)}, whole_box(buffer.shape));
  return std::move(builder).finish();
}

// A loop of reductions with the same domain as `storing`, over the domain that widening gives that one.
Loop widened_alike(const Loop& reducing, const Loop& storing, const Buffer& buffer) {
  const Store& store = storing.stores.front();
  Builder builder(domain_of(buffer.shape));
  const std::vector<OpId> point = builder.point(buffer.shape);
  const OpId inside = is_written(builder, store, point);
  Rewriter copy(reducing, builder, point_storing(storing, store, builder, point));
  for (Reduction reduction : reducing.reductions) {
    const OpId nothing = builder.constant(identity_of(reduction.reducer, reducing.ops[reduction.value].type));
    reduction.value = builder.select(inside, copy(reduction.value), nothing);
    builder.loop().reductions.push_back(std::move(reduction));
  }
  return std::move(builder).finish();
}

// A residual is taken over the interior that a step updates, and the two can share a kernel only over one domain.
void widen_reductions_near(Region& region, std::size_t at) {
  const Loop& storing = *region.items[at].loop();
  const BufferId buffer = storing.stores.front().buffer;
  const std::size_t end = std::min(at + tuning::kReductionsLookAround, region.items.size());
  for (std::size_t near = at - std::min(at, tuning::kReductionsLookAround); near < end; ++near) {
    Item& item = region.items[near];
    const Loop* loop = item.fusable();
    if (loop != nullptr && loop->stores.empty() && !loop->can_fail() && loop->domain == storing.domain &&
        item.reads(buffer))
      item.replace(widened_alike(*loop, storing, region.buffers[buffer]), region.buffers);
  }
}

}  // namespace

void widen_stores(Region& region) {
  for (std::size_t at = 0; at < region.items.size(); ++at) {
    Item& item = region.items[at];
    const Loop* loop = item.fusable();
    if (loop == nullptr || loop->stores.size() != 1 || !loop->reductions.empty() || loop->can_fail()) continue;
    const Store& store = loop->stores.front();
    const Buffer& buffer = region.buffers[store.buffer];
    if (covers(*loop, store, buffer.shape) || !is_invertible(*loop, store) ||
        2 * count_of(store.box) <= count_of(buffer.shape))
      continue;
    const Op& value = loop->ops[store.value];
    const bool copies_back = value.kind == Op::Kind::Load &&
                             region.buffers[value.buffer].role == Buffer::Role::Scratch && at > 0 &&
                             region.items[at - 1].reads(store.buffer);
    if (!copies_back) continue;
    widen_reductions_near(region, at);
    item.replace(widened(*loop, buffer), region.buffers);
  }
}

}  // namespace mudarun::optimizer
