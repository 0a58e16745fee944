#include <fmt/core.h>

#include <algorithm>

#include "ir/rows.h"
#include "optimize/forwarding.h"
#include "optimize/passes.h"
#include "schedule/loop_schedule.h"
#include "schedule/tuning.h"

namespace mudarun::optimizer {
namespace {

using namespace tuning;

// Whether the loop works out single values, and gives the same if every point of another loop does that again.
bool is_single(const Loop& loop) {
  return loop.domain.empty() && loop.reductions.empty() && !loop.has_reduce_ops() &&
         std::ranges::none_of(loop.stores, &Store::accumulates);
}

std::string_view why_nothing_joins(const Task& task) {
  if (std::holds_alternative<Stencils>(task))
    return "that is a sweep of several stencil steps, which only further steps can join";
  if (std::holds_alternative<Exchange>(task)) return "it needs data from other ranks, which 'plan --ranks' shows";
  return "only formulas on device buffers fuse, and not those with 'grid' or 'block'";
}

// Two loops as one, the second taking the first's results from registers.
class Joiner {
 public:
  Joiner(const Loop& first, const Loop& second, const Region& region, bool shifted)
      : first_(first),
        second_(second),
        longer_(first.domain.size() < second.domain.size() ? second : first),
        shorter_(&longer_ == &first ? second : first),
        buffers_(region.buffers),
        longest_row_(longest_kept_row(region.machine)),
        rows_(std::max(row_axes(first), row_axes(second))),
        shifted_(shifted) {}

  // Why not, in terms of what the user could change.
  std::string refusal;

  // `is_spent` says which of the first's outputs nothing else reads.
  std::optional<Loop> join(const std::function<bool(BufferId)>& is_spent) {
    refusal = why_not_one_domain();
    for (const Op& op : second_.ops) {
      if (op.reads() && std::ranges::count(first_.reductions, op.buffer, &Reduction::buffer) > 0) {
        refusal =
            "it needs a reduction of a whole array, which is complete only when that kernel ends; work that does not "
            "need the result can go before it";
      }
    }
    if (!refusal.empty()) return std::nullopt;
    Builder builder(first_);
    builder.loop().domain = longer_.domain;
    Rewriter(second_, builder, {}, [&](const Op& op, Rewriter& copy) { return forward(op, copy); }).copy_all();
    if (!refusal.empty()) return std::nullopt;
    // What lowering has stored was one formula, so putting it back may make as long a kernel as a formula may.
    const bool rejoins = std::ranges::any_of(
        first_.stores, [&](const Store& store) { return buffers_[store.buffer].anonymous && is_spent(store.buffer); });
    const std::size_t most_ops = rejoins ? kMostUnrolledOps : kMostOps;
    const std::size_t most_outputs = rejoins ? kMostUnrolledOutputs : kMostOutputs;
    drop_needless_stores(builder.loop(), is_spent);
    Loop joined = std::move(builder).finish();
    const auto outputs = std::count_if(joined.stores.begin(), joined.stores.end(),
                                       [&](const Store& store) { return !joined.happens_once(store); });
    if (code_size(joined) > most_ops || static_cast<std::size_t>(outputs) + joined.reductions.size() > most_outputs ||
        joined.stores.size() > kMostUnrolledOutputs) {
      refusal = fmt::format("one kernel would run out of registers: it may have {} operations and write {} arrays",
                            most_ops, most_outputs);
    } else if (has_race(joined)) {
      refusal =
          "one overwrites elements that the other uses at other points; write to a second buffer, and swap the two";
    }
    return refusal.empty() ? std::optional(std::move(joined)) : std::nullopt;
  }

 private:
  std::string why_not_one_domain() const {
    const bool has_rows = first_.has_rows() || second_.has_rows();
    const bool of_rows = has_rows && shorter_.domain.size() == rows_ &&
                         std::equal(shorter_.domain.begin(), shorter_.domain.end(), longer_.domain.begin());
    if ((first_.domain != second_.domain && !is_single(shorter_) && !of_rows) ||
        (first_.partials() * second_.partials() != 0 && first_.partials() != second_.partials())) {
      return fmt::format(
          "they cover different shapes, {} and {}; statements fuse over one shape, or with reductions along its last "
          "axes",
          format_shape(second_.domain), format_shape(first_.domain));
    }
    if (!has_rows) return {};
    if (!first_.reductions.empty() || !second_.reductions.empty())
      return "one reduces along an axis and the other a whole array; a single reduction over all axes is one kernel";
    const auto down_columns = [&](const Loop& loop) { return loop.has_reduce_ops() && walks_columns(loop, buffers_); };
    const bool both = first_.has_rows() && second_.has_rows();
    if (both && (row_axes(first_) != row_axes(second_) || down_columns(first_) != down_columns(second_)))
      return "they reduce along different axes";
    if (std::min(first_.run(), second_.run()) > 1 && first_.run() != second_.run())
      return "they reduce down columns in types of different sizes";
    if (is_single(shorter_) || first_.domain == second_.domain) return {};
    if (down_columns(shorter_) || std::ranges::any_of(shorter_.stores, &Store::accumulates))
      return "the reduction runs down columns; with the reduced axis last, a thread block would keep each row";
    if (longer_.points() / shorter_.points() > longest_row_ && shorter_.points() < kFewestLongRows)
      return fmt::format("there are too few rows to fill the device, and a kernel keeps at most {} elements of one",
                         longest_row_);
    return {};
  }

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
    if (whole && index == source->index &&
        (first_.happens_once(*source) || is_one_to_one(first_, *source) || is_row_store(first_, *source)))
      return source->value;
    if (whole && is_invertible(first_, *source) && may_repeat(op, *source, index, copy.target()))
      return stored_at(first_, *source, copy.target(), index);
    refusal = fmt::format(
        "it reads {} at other points than that kernel writes it at, and computing those again would cost more than "
        "loading them",
        buffers_[op.buffer].declared() || !buffers_[op.buffer].anonymous ? "'" + buffers_[op.buffer].name + "'"
                                                                         : "a local");
    return std::nullopt;
  }

  // Whether to compute the store's value again for a load at `index`.
  bool may_repeat(const Op& load, const Store& source, const std::vector<OpId>& index, const Builder& joined) {
    const Cone cone(first_, source.value);
    if (cone.can_fail) return false;
    if (load.is_inner()) {
      return rows_ < first_.domain.size() && in_same_row(joined.ops(), rows_, index, source.index) &&
             cone.cost <= kMostRepeatedRowCost;
    }
    // A single value would save no pass over memory, and would stop the first from working in place.
    return shifted_ && !cone.reduces && !second_.domain.empty() && (repeated_ += cone.cost) <= kMostRepeatedCost;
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
  const Loop& longer_;  // of the two domains
  const Loop& shorter_;
  const Buffers& buffers_;
  std::int64_t longest_row_;
  std::size_t rows_;  // the axes that tell the rows of either apart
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
    kernels_.reserve(region_.items.size());
    for (Item& item : region_.items) {
      if (item.loop() == nullptr || !place(item)) kernels_.push_back(std::move(item));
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
    const Loop& loop = *item.loop();
    if (kernel.loop() == nullptr) return false;
    const Loop& earlier = *kernel.loop();
    if (loop.domain.empty()) return earlier.domain.empty();
    const bool share_rows = row_shape(earlier) == loop.domain || (loop.run() > 1 && row_shape(loop) == earlier.domain);
    if (earlier.domain != loop.domain && !share_rows) return false;
    if (shifted_ && extent_of_work(loop) <= kSmallPoints && extent_of_work(earlier) <= kSmallPoints) return true;
    return std::any_of(item.accesses.begin(), item.accesses.end(), [&](const Access& access) {
      return !access.writes && 2 * count_of(access.box) >= extent_of_work(loop) &&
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
      if (crowds(*kernel, *item.loop())) break;
    }
    return std::any_of(passed.begin(), passed.end(), [&](Item* kernel) { return join(*kernel, item, nullptr); });
  }

  bool join(Item& kernel, const Item& item, Explainer* explainer) {
    if (kernel.loop() == nullptr) {
      if (explainer != nullptr) explainer->not_fused(kernel, item, why_nothing_joins(kernel.task));
      return false;
    }
    Joiner joiner(*kernel.loop(), *item.loop(), region_, shifted_);
    std::optional<Loop> joined = joiner.join([&](BufferId buffer) {
      const auto left = readers_left_.find(buffer);
      return left != readers_left_.end() && left->second == 1 && item.reads(buffer);
    });
    if (!joined) {
      if (explainer != nullptr) explainer->not_fused(kernel, item, joiner.refusal);
      return false;
    }
    // A kernel may have several stores to one buffer, such as the two parts of a complex array.
    std::set<BufferId> stored;
    for (const Store& store : kernel.loop()->stores) stored.insert(store.buffer);
    for (const BufferId buffer : stored) {
      if (const auto left = readers_left_.find(buffer); left != readers_left_.end() && item.reads(buffer))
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
