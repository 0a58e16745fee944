#include <unordered_set>

#include "optimize/isolate_slices.h"
#include "optimize/passes.h"
#include "optimize/sweep_draft.h"
#include "schedule/sweep_schedule.h"
#include "schedule/tuning.h"

namespace mudarun::optimizer {
namespace {

// It has the least shared memory, so a sweep that has a schedule on it has one on any GPU.
constexpr Machine kSmallestMachine{.architecture = 75};
constexpr std::int64_t kLongestWalkedAxis = std::int64_t{1} << 30U;

// Whether the loop reads some buffer at several places, or only shifted.
bool is_stencil(const Loop& loop) {
  if (loop.domain.empty() || loop.domain.size() > 3) return false;
  if (loop.domain.size() > 1 && *std::max_element(loop.domain.begin(), loop.domain.end()) > kLongestWalkedAxis)
    return false;
  std::set<BufferId> loaded;
  return std::any_of(loop.ops.begin(), loop.ops.end(), [&](const Op& op) {
    if (op.kind != Op::Kind::Load || op.axes == 0) return false;
    const auto bends = [&](OpId index) {
      return loop.ops[index].kind == Op::Kind::Remainder || loop.ops[index].kind == Op::Kind::Clamp;
    };
    return !loaded.insert(op.buffer).second || std::any_of(op.args.begin(), op.args.end(), bends);
  });
}

// What tells the statements of a loop's body apart, and is the same in each of its passes.
struct Signature {
  Shape domain{};
  BufferId target{};  // the home of its largest store
  std::size_t ops = 0;

  bool is_same_statement(const Signature& other) const { return domain == other.domain && target == other.target; }
  auto operator<=>(const Signature&) const = default;
};

class Chainer {
 public:
  Chainer(Region& region, bool may_widen) : region_(region), may_widen_(may_widen) {
    for (std::size_t at = 0; at < region.items.size(); ++at) {
      const Item& item = region.items[at];
      for (const Access& access : item.accesses) {
        last_uses_[access.buffer] = at;
        if (!access.writes) read_.insert(access.buffer);
      }
      Signature& signature = signatures_.emplace_back();
      const Loop* loop = item.fusable();
      stencils_.push_back(loop != nullptr && is_stencil(*loop));
      if (loop == nullptr || loop->stores.empty()) continue;
      const auto largest =
          std::max_element(loop->stores.begin(), loop->stores.end(),
                           [](const Store& a, const Store& b) { return count_of(a.box) < count_of(b.box); });
      signature = {loop->domain, region.home_of(largest->buffer), loop->ops.size()};
    }
  }

  void run() {
    // What is made never overtakes what is still to be looked at, so it takes its place.
    auto out = region_.items.begin();
    for (std::size_t first = 0; first < region_.items.size();) {
      const std::optional<Shape> shape = shape_of_next_stencil(first);
      const std::size_t count = shape ? length_of_sweep(first, *shape) : 0;
      std::optional<Item> sweep = shape && count > 0 ? make_sweep(first, count, *shape) : std::nullopt;
      const std::size_t taken = sweep ? count : 1;
      *out = sweep ? std::move(*sweep) : renamed(std::move(region_.items[first]));
      // A change in place may reach a rim.
      for (const Access& access : (out++)->accesses) {
        if (access.writes && !(sweep && fresh_.contains(access.buffer))) rims_.erase(access.buffer);
      }
      follows_sweep_ = sweep.has_value();
      first += taken;
    }
    region_.items.erase(out, region_.items.end());
    rename_results();
    drop_needless_stores();
  }

 private:
  // A decision, which holds wherever the same statements come again.
  struct Precedent {
    std::size_t first = 0;
    std::size_t examined = 0;
    std::size_t length = 0;
  };

  std::optional<Shape> shape_of_next_stencil(std::size_t first) const {
    for (std::size_t at = first; at < std::min(first + tuning::kSweepLookAhead, region_.items.size()); ++at) {
      if (region_.items[at].fusable() == nullptr) break;
      if (stencils_[at]) return signatures_[at].domain;
    }
    return std::nullopt;
  }

  BufferId current(BufferId buffer) const {
    const auto found = latest_.find(buffer);
    return found != latest_.end() ? found->second : buffer;
  }
  BufferId original(BufferId buffer) const {
    const auto found = originals_.find(buffer);
    return found != originals_.end() ? found->second : buffer;
  }

  Item renamed(Item item) const {
    if (latest_.empty()) return item;
    rename_buffers(item.task, [&](BufferId buffer) { return current(buffer); });
    item.replace(item.task, region_.buffers);
    return item;
  }

  SweepDraft new_draft(const Shape& shape) {
    return {region_.buffers, shape, rims_,
            [this](BufferId buffer) { return may_widen_ && read_.contains(original(buffer)); }};
  }

  bool add_to(SweepDraft& draft, std::size_t at) const {
    if (at == region_.items.size() || region_.items[at].fusable() == nullptr) return false;
    Loop loop = *region_.items[at].fusable();
    for_each_buffer(loop, [&](BufferId& buffer) { buffer = current(buffer); });
    return draft.add(loop);
  }

  // The draft as a sweep, which stores what the items from `end` on, or after the region, may use.
  Sweep sweep_of(const SweepDraft& draft, std::size_t end) const {
    Sweep sweep{draft.stages, {}};
    for (const auto& [field, buffer] : draft.fields) {
      const BufferId name = original(buffer);
      if (draft.latest.at(buffer) != field || (last_uses_.at(name) < end && !region_.outlives(name)))
        sweep.unstored.push_back(field);
    }
    return sweep;
  }

  // How many items from `first` on make the sweep that gains the most, or 0.
  std::size_t length_of_sweep(std::size_t first, const Shape& shape) {
    const auto known = precedents_.find(signatures_[first]);
    if (known != precedents_.end() && first + known->second.examined <= signatures_.size()) {
      const auto start = signatures_.begin() + static_cast<std::ptrdiff_t>(known->second.first);
      if (std::equal(start, start + static_cast<std::ptrdiff_t>(known->second.examined),
                     signatures_.begin() + static_cast<std::ptrdiff_t>(first)))
        return known->second.length;
    }
    const std::size_t buffers_before = region_.buffers.size();
    const Precedent decision = weigh_lengths(first, shape);
    region_.buffers.truncate(buffers_before);
    if (first + decision.examined <= signatures_.size()) precedents_[signatures_[first]] = decision;
    return decision.length;
  }

  Precedent weigh_lengths(std::size_t first, const Shape& shape) {
    SweepDraft draft = new_draft(shape);
    std::vector<double> gains = {0};  // of each length
    double plain = 0;
    double best = 0;
    std::size_t ops = 0;
    bool ended = false;
    for (std::size_t at = first, misses = 0; misses < tuning::kSweepPatience; ++at) {
      ended = !add_to(draft, at);
      if (ended || (ops += signatures_[at].ops) > tuning::kMostSweepOps ||
          draft.stages.size() > tuning::kMostSweepStages)
        break;
      plain += plain_cycles(*region_.items[at].fusable(), region_.buffers, region_.machine);
      // One stage is a sweep only in three axes, where keeping planes in registers spares the caches.
      const bool may_gain = draft.reads_neighbours || (shape.size() == 3 && stencils_[at]) || gains.back() > 0;
      const std::optional<SweepSchedule> schedule =
          may_gain ? schedule_sweep(sweep_of(draft, at + 1), region_.buffers, region_.machine) : std::nullopt;
      gains.push_back(schedule ? plain / schedule->cycles : 0);
      misses = gains.back() > best ? 0 : misses + 1;
      best = std::max(best, gains.back());
    }
    // Cutting between two passes of a loop gives every sweep the same kernel, and leaves the next one a good start.
    Precedent decision{first, gains.size()};
    best = 0;
    for (std::size_t length = 1; length < gains.size(); ++length) {
      const bool is_last = ended && length + 1 == gains.size();
      const bool is_whole = is_last || (first + length < signatures_.size() &&
                                        signatures_[first + length].is_same_statement(signatures_[first]));
      const double score = gains[length] * (is_whole ? tuning::kWholePassBonus : 1) *
                           (is_last && follows_sweep_ ? tuning::kLastSweepBonus : 1);
      if (gains[length] < tuning::kLeastSweepGain || score <= best) continue;
      best = score;
      decision.length = length;
    }
    return decision;
  }

  // Nothing if a precedent has misled.
  std::optional<Item> make_sweep(std::size_t first, std::size_t count, const Shape& shape) {
    const std::size_t buffers_before = region_.buffers.size();
    SweepDraft draft = new_draft(shape);
    bool added = true;
    for (std::size_t at = first; at < first + count && added; ++at) added = add_to(draft, at);
    if (!added || !schedule_sweep(Sweep{draft.stages, {}}, region_.buffers, kSmallestMachine)) {
      region_.buffers.truncate(buffers_before);
      return std::nullopt;
    }
    Item item = std::move(region_.items[first]);
    for (std::size_t at = first + 1; at < first + count; ++at) item.absorb(region_.items[at]);
    fresh_.clear();
    for (const auto& [field, buffer] : draft.fields) {
      const BufferId name = original(buffer);
      region_.homes.emplace(field, region_.home_of(name));
      originals_.emplace(field, name);
      latest_[name] = field;
      changes_[name] = item.origins;
      fresh_.insert(field);
    }
    rims_.merge(draft.rims);
    item.replace(Stencils{Shared(Sweep{std::move(draft.stages), {}})}, region_.buffers);
    return item;
  }

  void rename_results() {
    for (const auto& [buffer, field] : latest_) {
      if (!region_.is_version(buffer)) region_.finals.try_emplace(buffer, buffer);
    }
    region_.results.clear();
    for (auto& [buffer, holder] : region_.finals) {
      if (latest_.contains(holder)) region_.last_changes.try_emplace(buffer, changes_.at(holder));
      holder = current(holder);
      if (region_.is_live(buffer)) region_.results.insert(holder);
    }
  }

  // Leaves unstored the fields that nothing after their sweep uses, and drops the single values that it has no use for.
  void drop_needless_stores() {
    std::unordered_set<BufferId> used_later;
    const auto is_needless = [&](BufferId buffer) {
      return region_.is_version(buffer) && !used_later.contains(buffer) && !region_.outlives(buffer);
    };
    for (auto item = region_.items.rbegin(); item != region_.items.rend(); ++item) {
      if (const auto* stencils = std::get_if<Stencils>(&item->task)) {
        Sweep sweep;
        for (const Loop& stage : stencils->sweep->stages) {
          const BufferId first = stage.stores.front().buffer;
          if (!originals_.contains(first) && is_needless(first) && !sweep.stages.empty()) continue;
          sweep.stages.push_back(stage);
          for (const Store& store : stage.stores) {
            if (originals_.contains(store.buffer) && makes_field(stage, store, region_.buffers) &&
                is_needless(store.buffer))
              sweep.unstored.push_back(store.buffer);
          }
        }
        item->replace(Stencils{Shared(std::move(sweep))}, region_.buffers);
      }
      for (const Access& access : item->accesses) used_later.insert(access.buffer);
    }
  }

  Region& region_;
  bool may_widen_;
  // Of the items as they came, by the names that they had.
  std::vector<Signature> signatures_;
  std::vector<bool> stencils_;
  std::unordered_map<BufferId, std::size_t> last_uses_;
  std::unordered_set<BufferId> read_;

  std::map<Signature, Precedent> precedents_;
  std::map<BufferId, BufferId> latest_;               // of each name, the field that now holds its value
  std::unordered_map<BufferId, BufferId> originals_;  // of each field, that name
  std::map<BufferId, Origins> changes_;               // and the nodes that made it
  std::set<BufferId> fresh_;                          // the fields of the last sweep
  RimSources rims_;
  bool follows_sweep_ = false;  // a lone sweep cannot end in the memory that it began in, so it costs a copy
};

}  // namespace

void chain_stencils(Region& region, bool may_widen) {
  if (may_widen) isolate_slices(region);
  Chainer(region, may_widen).run();
}

}  // namespace mudarun::optimizer
