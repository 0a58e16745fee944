#include "ir/rewriter.h"
#include "optimize/passes.h"

namespace mudarun::optimizer {
namespace {

struct Half {
  BufferId pair;
  bool second;
  bool carries;  // it holds a value from one pass to the next
};
using Halves = std::map<BufferId, Half>;

// What each of the loop's stores copies, if that is all that it does.
std::map<BufferId, BufferId> moves_of(const Item& item, const Buffers& buffers) {
  const Loop* loop = item.fusable();
  if (loop == nullptr || loop->points() <= kSmallPoints || !loop->reductions.empty() || loop->can_fail()) return {};
  std::map<BufferId, BufferId> moves;
  for (const Store& store : loop->stores) {
    const Op& value = loop->ops[store.value];
    const Shape& shape = buffers[store.buffer].shape;
    if (!covers(*loop, store, shape) || value.kind != Op::Kind::Load || value.args != store.index ||
        buffers[value.buffer].shape != shape)
      return {};
    moves.emplace(store.buffer, value.buffer);
  }
  return moves;
}

// Whether every move is a swap, or comes from a buffer that dies and that no other move uses.
bool pair_up(const std::map<BufferId, BufferId>& moves, const std::function<bool(BufferId)>& is_live) {
  std::set<BufferId> sources;
  return !moves.empty() && std::all_of(moves.begin(), moves.end(), [&](const auto& move) {
    const auto back = moves.find(move.second);
    return move.first != move.second && sources.insert(move.second).second &&
           (back != moves.end() ? back->second == move.first : !is_live(move.second));
  });
}

class Alternator {
 public:
  Alternator(const std::map<BufferId, BufferId>& moves, Buffers& buffers)
      : buffers_(buffers), turn_(buffers.add({"turn", Type::I64, {}, Place::Device, Buffer::Role::Scratch})) {
    for (const auto& [to, from] : moves) {
      if (halves_.contains(to)) continue;
      Buffer pair{buffers[to].name + " (two halves)", buffers[to].type, buffers[to].shape, Place::Device,
                  Buffer::Role::Scratch};
      pair.shape.insert(pair.shape.begin(), 2);
      const BufferId id = buffers.add(std::move(pair));
      halves_[to] = {id, false, true};
      halves_[from] = {id, true, moves.contains(from)};
    }
  }

  Task in_halves(const Loop& loop) const {
    Builder builder(loop.domain);
    Rewriter(loop, builder, {}, [&](const Op& op, Rewriter& copy) -> std::optional<OpId> {
      if (op.kind != Op::Kind::Load || !halves_.contains(op.buffer)) return std::nullopt;
      return load(builder, op.buffer, copy(op.args), op.window, true);
    }).copy_all();
    for (Store& store : builder.loop().stores) {
      if (halves_.contains(store.buffer)) store = in_half(builder, store, true);
    }
    return Compute{Shared(std::move(builder).finish())};
  }

  Task next_turn() const {
    Builder builder(Shape{});
    builder.store({turn_,
                   {},
                   builder.apply(Operation::BitXor, builder.load(turn_, Type::I64, {}, {}),
                                 builder.constant(Scalar::of(std::int64_t{1})))},
                  {});
    return Compute{Shared(std::move(builder).finish())};
  }

  // Into the halves before the loop, or out of them after it.
  Task transfer(const Shape& domain, bool in) const {
    Builder builder(domain);
    for (const auto& [buffer, half] : halves_) {
      if (!half.carries) continue;
      const std::vector<OpId> point = builder.point(buffers_[buffer].shape);
      const Box whole = whole_box(buffers_[buffer].shape);
      const Store store{
          buffer, point,
          in ? builder.load(buffer, buffers_[buffer].type, point, whole) : load(builder, buffer, point, whole, true),
          whole};
      builder.loop().stores.push_back(in ? in_half(builder, store, false) : store);
    }
    if (in) builder.store({turn_, {}, builder.constant({Type::I64})}, {});
    return Compute{Shared(std::move(builder).finish())};
  }

 private:
  OpId which(Builder& builder, BufferId buffer, bool by_turn) const {
    const OpId turn = by_turn ? builder.clamp(builder.load(turn_, Type::I64, {}, {}), {0, 2}) : builder.index(0);
    return halves_.at(buffer).second ? builder.affine(turn, -1, 1) : turn;
  }

  OpId load(Builder& builder, BufferId buffer, std::vector<OpId> index, Box window, bool by_turn) const {
    index.insert(index.begin(), which(builder, buffer, by_turn));
    window.insert(window.begin(), {0, 2});
    return builder.load(halves_.at(buffer).pair, buffers_[buffer].type, std::move(index), std::move(window));
  }

  Store in_half(Builder& builder, Store store, bool by_turn) const {
    store.index.insert(store.index.begin(), which(builder, store.buffer, by_turn));
    store.box.insert(store.box.begin(), {0, 2});
    store.buffer = halves_.at(store.buffer).pair;
    return store;
  }

  Buffers& buffers_;
  BufferId turn_;
  Halves halves_;
};

}  // namespace

std::optional<Surround> alternate_storage(Node& loop, Buffers& buffers, const Machine& machine,
                                          const std::function<bool(BufferId)>& is_live) {
  auto* action = std::get_if<While>(&loop.action);
  if (action == nullptr) return std::nullopt;
  std::vector<Item> items;
  for (const Node& node : action->body.nodes) {
    if (!std::holds_alternative<Work>(node.action)) return std::nullopt;
    items.emplace_back(node.tasks().front(), node.origins, node.order, buffers).part = node.part;
  }
  const auto last = std::find_if(items.rbegin(), items.rend(),
                                 [&](const Item& item) { return pair_up(moves_of(item, buffers), is_live); });
  if (last == items.rend()) return std::nullopt;
  const Item& mover = *last;
  const std::map<BufferId, BufferId> moves = moves_of(mover, buffers);
  const auto is_moved = [&](BufferId id) {
    return std::any_of(moves.begin(), moves.end(),
                       [&](const auto& move) { return move.first == id || move.second == id; });
  };
  const auto uses_them = [&](const Item& item) {
    return std::any_of(item.accesses.begin(), item.accesses.end(),
                       [&](const Access& access) { return is_moved(access.buffer); });
  };
  const auto stands_in_the_way = [&](const Item& item) {
    if (!uses_them(item)) return false;
    return &item > &mover || item.loop() == nullptr ||
           std::any_of(item.loop()->reductions.begin(), item.loop()->reductions.end(),
                       [&](const Reduction& each) { return is_moved(each.buffer); });
  };
  if (std::any_of(items.begin(), items.end(), stands_in_the_way)) return std::nullopt;

  const Alternator alternator(moves, buffers);
  Region turned{buffers, machine, [](BufferId) { return true; }};
  for (const Item& item : items) {
    if (&item == &mover) continue;
    Item& turning = turned.items.emplace_back(item);
    if (uses_them(item)) turning.replace(alternator.in_halves(*item.loop()), buffers);
  }
  // The change of turn shares the kernel of the loop's test, where that is a single thread.
  Region tail{buffers, machine, turned.is_live};
  if (!turned.items.empty() && turned.items.back().loop() != nullptr && turned.items.back().loop()->domain.empty()) {
    tail.items.push_back(std::move(turned.items.back()));
    turned.items.pop_back();
  }
  tail.items.emplace_back(alternator.next_turn(), loop.origins, std::vector<Access>{}, buffers);
  fuse_loops(tail, false, nullptr);
  action->body.nodes.clear();
  for (const Region* part : {&turned, &tail}) {
    for (const Item& item : part->items)
      action->body.nodes.push_back({item.origins, Work{{item.task}}, item.order, item.part});
  }
  const Shape& domain = mover.loop()->domain;
  return Surround{{mover.origins, Work{{alternator.transfer(domain, true)}}},
                  {mover.origins, Work{{alternator.transfer(domain, false)}}}};
}

}  // namespace mudarun::optimizer
