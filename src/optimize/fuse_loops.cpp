#include "optimize/forwarding.h"
#include "optimize/passes.h"

namespace mudarun::optimizer {
namespace {

// How many kernels back a loop may move to find one to join.
constexpr std::size_t kLookBack = 24;
// The work at each point that may be repeated, so as to read results at other points.
constexpr std::int64_t kMostRepeatedCost = 24;

// Two loops as one, the second taking the first's results from registers.
class Joiner {
 public:
  Joiner(const Loop& first, const Loop& second, bool shifted) : first_(first), second_(second), shifted_(shifted) {}

  std::string_view refusal;

  // `is_spent` says which of the first's outputs nothing else reads.
  std::optional<Loop> join(const std::function<bool(BufferId)>& is_spent) {
    const auto is_single = [](const Loop& loop) { return loop.domain.empty() && loop.reductions.empty(); };
    if (first_.domain != second_.domain && !is_single(first_) && !is_single(second_))
      refusal = "they cover different shapes";
    if (first_.partials() * second_.partials() != 0 && first_.partials() != second_.partials())
      refusal = "they cover different shapes";
    for (const Op& op : second_.ops) {
      if (op.reads() && std::any_of(first_.reductions.begin(), first_.reductions.end(),
                                    [&](const Reduction& each) { return each.buffer == op.buffer; })) {
        refusal = "it needs the result of a reduction, which is whole only when that kernel ends";
      }
    }
    if (!refusal.empty()) return std::nullopt;
    Builder builder(first_);
    if (is_single(first_)) builder.loop().domain = second_.domain;
    Rewriter(second_, builder, {}, [&](const Op& op, Rewriter& copy) { return forward(op, copy); }).copy_all();
    if (!refusal.empty()) return std::nullopt;
    drop_needless_stores(builder.loop(), is_spent);
    Loop joined = std::move(builder).finish();
    const auto outputs = std::count_if(joined.stores.begin(), joined.stores.end(),
                                       [&](const Store& store) { return !joined.happens_once(store); });
    if (code_size(joined) > kMostOps || static_cast<std::size_t>(outputs) + joined.reductions.size() > kMostOutputs ||
        joined.stores.size() > 4 * kMostOutputs) {
      refusal = "one kernel would be too large";
    } else if (has_race(joined)) {
      refusal = "one overwrites elements that the other uses at other points";
    }
    return refusal.empty() ? std::optional(std::move(joined)) : std::nullopt;
  }

 private:
  std::optional<OpId> forward(const Op& op, Rewriter& copy) {
    const Store* source = nullptr;
    int sources = 0;
    for (const Store& store : first_.stores) {
      if (!op.reads() || store.buffer != op.buffer || !overlap(store.box, op.window)) continue;
      source = &store;
      ++sources;
    }
    if (source == nullptr || !refusal.empty()) return std::nullopt;
    const std::vector<OpId> index = copy(op.args);
    const bool whole = sources == 1 && op.kind == Op::Kind::Load && contains(source->box, op.window) &&
                       !source->accumulates && !source->mask;
    if (whole && index == source->index && (first_.happens_once(*source) || is_one_to_one(first_, *source)))
      return source->value;
    refusal =
        "it reads that kernel's results at other points, and computing them again would cost more than loading them";
    // A single value would save no pass over memory, and would stop the first from working in place.
    if (!whole || !shifted_ || second_.domain.empty() || !is_invertible(first_, *source)) return std::nullopt;
    const Cone cone(first_, source->value);
    if (cone.can_fail || (repeated_ += cone.cost) > kMostRepeatedCost) return std::nullopt;
    refusal = {};
    return stored_at(first_, *source, copy.target(), index);
  }

  void drop_needless_stores(Loop& joined, const std::function<bool(BufferId)>& is_spent) const {
    const std::vector<Store> later(joined.stores.begin() + std::ssize(first_.stores), joined.stores.end());
    joined.stores.resize(first_.stores.size());
    std::erase_if(joined.stores, [&](const Store& store) {
      return is_spent(store.buffer) || std::any_of(later.begin(), later.end(), [&](const Store& over) {
               return over.buffer == store.buffer && over.index == store.index && !over.accumulates && !over.mask;
             });
    });
    joined.stores.insert(joined.stores.end(), later.begin(), later.end());
  }

  const Loop& first_;
  const Loop& second_;
  bool shifted_;
  std::int64_t repeated_ = 0;
};

class Fuser {
 public:
  Fuser(Region& region, bool shifted, Explainer* explainer)
      : region_(region), shifted_(shifted), explainer_(explainer) {
    for (const auto& [buffer, readers] : region.users(false)) readers_left_[buffer] = readers.size();
    for (const auto& [buffer, writers] : region.users(true)) {
      if (writers.size() > 1 || !region.is_version(buffer) || region.outlives(buffer)) readers_left_.erase(buffer);
    }
  }

  void run() {
    for (Item& item : region_.items) {
      if (item.fusable() == nullptr || !place(item)) kernels_.push_back(std::move(item));
    }
    region_.items = std::move(kernels_);
  }

 private:
  // Moving up past another version of its own output would keep both alive, in memory of their own.
  bool crowds(const Item& kernel, const Loop& loop) const {
    return !loop.domain.empty() && std::any_of(loop.stores.begin(), loop.stores.end(), [&](const Store& store) {
      return region_.is_version(store.buffer) &&
             std::any_of(kernel.accesses.begin(), kernel.accesses.end(), [&](const Access& access) {
               return region_.home_of(access.buffer) == region_.home_of(store.buffer);
             });
    });
  }

  // Independent loops gain from one kernel if they read the same data, or are so small that the launch is their cost.
  bool gains(const Item& kernel, const Item& item) const {
    const Loop& loop = *item.fusable();
    if (kernel.fusable() == nullptr || kernel.fusable()->domain != loop.domain) return false;
    if (loop.domain.empty() || (shifted_ && loop.points() <= kSmallPoints)) return true;
    return std::any_of(item.accesses.begin(), item.accesses.end(), [&](const Access& access) {
      return !access.writes && 2 * count_of(access.box) >= loop.points() &&
             conflict({{access.buffer, true, access.box}}, kernel.accesses);
    });
  }

  bool place(const Item& item) {
    std::vector<Item*> passed;
    for (auto kernel = kernels_.rbegin();
         kernel != kernels_.rend() && static_cast<std::size_t>(kernel - kernels_.rbegin()) < kLookBack; ++kernel) {
      if (conflict(kernel->accesses, item.accesses)) {
        if (join(*kernel, item, explainer_)) return true;
        break;
      }
      if (passed.size() < 2 && gains(*kernel, item)) passed.push_back(&*kernel);
      if (crowds(*kernel, *item.fusable())) break;
    }
    return std::any_of(passed.begin(), passed.end(), [&](Item* kernel) { return join(*kernel, item, nullptr); });
  }

  bool join(Item& kernel, const Item& item, Explainer* explainer) {
    if (kernel.fusable() == nullptr) {
      if (explainer != nullptr)
        explainer->not_fused(kernel, item, "that is no element-wise formula on the device, or its launch is fixed");
      return false;
    }
    Joiner joiner(*kernel.fusable(), *item.fusable(), shifted_);
    std::optional<Loop> joined = joiner.join([&](BufferId buffer) {
      const auto left = readers_left_.find(buffer);
      return left != readers_left_.end() && left->second == 1 && item.reads(buffer);
    });
    if (!joined) {
      if (explainer != nullptr) explainer->not_fused(kernel, item, joiner.refusal);
      return false;
    }
    for (const Store& store : kernel.fusable()->stores) {
      if (const auto left = readers_left_.find(store.buffer); left != readers_left_.end() && item.reads(store.buffer))
        --left->second;
    }
    kernel.absorb(item);
    kernel.replace(std::move(*joined), region_.buffers);
    return true;
  }

  Region& region_;
  bool shifted_;
  Explainer* explainer_;
  std::vector<Item> kernels_;
  // Of each version that is stored once and dies here, how many of its readers have not joined its writer.
  std::unordered_map<BufferId, std::size_t> readers_left_;
};

}  // namespace

void fuse_loops(Region& region, bool shifted, Explainer* explainer) {
  Fuser(region, shifted, explainer).run();
  remove_dead_stores(region);
}

}  // namespace mudarun::optimizer
