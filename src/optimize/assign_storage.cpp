#include <limits>

#include "optimize/passes.h"

namespace mudarun::optimizer {
namespace {

constexpr std::int64_t kAtEnd = std::numeric_limits<std::int64_t>::max();
// Scratch may take as much memory as the file's own buffers, and this much more on all ranks together.
constexpr std::int64_t kFreeScratchBytes = 256 << 20;

// From the item that makes a value to the last that uses it. What a buffer held at the start is made at -1.
struct Life {
  std::int64_t first = -1;
  std::int64_t last = -1;
};

class StorageAssigner {
 public:
  StorageAssigner(Region& region, Spares& spares) : region_(region), spares_(spares) {
    for (std::int64_t at = 0; at < std::ssize(region.items); ++at) {
      for (const Access& access : region.items[at].accesses) {
        const bool is_version = region.is_version(access.buffer);
        if (lives_.try_emplace(access.buffer, Life{is_version ? at : -1}).second && is_version)
          versions_.push_back(access.buffer);
        lives_[access.buffer].last = at;
      }
    }
    for (const BufferId result : region.results) lives_[result].last = kAtEnd;
  }

  void run(std::int64_t free_bytes) {
    // A result that is made where it must end up needs no copy, but after an odd number of steps it needs a second
    // spare.
    const std::int64_t direct = place_all(true);
    if (direct > free_bytes && direct > declared_bytes() + free_bytes && place_all(false) >= direct) place_all(true);
    for (Item& item : region_.items) {
      rename_buffers(item.task, [&](BufferId id) { return storage_of(id); });
      item.replace(item.task, region_.buffers);
    }
    move_results_home();
  }

 private:
  std::int64_t declared_bytes() const {
    std::int64_t bytes = 0;
    for (const Buffer& buffer : region_.buffers) bytes += buffer.declared() ? buffer.bytes() : 0;
    return bytes;
  }

  // Undoes any earlier placing. Gives the bytes of the scratch that it uses.
  std::int64_t place_all(bool results_first) {
    for (const BufferId home : added_spares_) spares_[home].pop_back();
    region_.buffers.truncate(region_.buffers.size() - added_spares_.size());
    added_spares_.clear();
    storage_.clear();
    tenants_.clear();
    final_tenants_.clear();
    for (const auto& [buffer, holder] : region_.finals) {
      if (!results_first || !region_.is_live(buffer) || !region_.is_version(holder) || !can_follow(buffer, holder))
        continue;
      storage_[holder] = buffer;
      final_tenants_[buffer] = holder;
    }
    for (const BufferId version : versions_) {
      if (!storage_.contains(version)) place(version);
    }
    std::int64_t bytes = 0;
    for (const auto& [storage, tenant] : tenants_) {
      if (tenant != storage && !region_.buffers[storage].declared()) bytes += region_.buffers[storage].bytes();
    }
    return bytes;
  }

  BufferId storage_of(BufferId id) const {
    const auto found = storage_.find(id);
    return found != storage_.end() ? found->second : id;
  }

  // Whether `next` can have the memory of `earlier`: after it, or in the same loop, point by point.
  bool can_follow(BufferId earlier, BufferId next) {
    const std::int64_t made = lives_[next].first;
    if (lives_[earlier].last != made) return lives_[earlier].last < made;
    const Loop* loop = region_.items[made].loop();
    if (loop == nullptr || lives_[earlier].first == made) return false;
    Loop in_place = *loop;
    for_each_buffer(in_place, [&](BufferId& id) { id = id == next ? earlier : id; });
    return !has_race(in_place);
  }

  bool try_place(BufferId version, BufferId storage) {
    BufferId& tenant = tenants_.try_emplace(storage, storage).first->second;
    const auto final_tenant = final_tenants_.find(storage);
    if (!can_follow(tenant, version) ||
        (final_tenant != final_tenants_.end() && !can_follow(version, final_tenant->second)))
      return false;
    tenant = version;
    storage_[version] = storage;
    return true;
  }

  void place(BufferId version) {
    const BufferId home = region_.home_of(version);
    const auto take = [&](BufferId storage) { return try_place(version, storage); };
    std::vector<BufferId>& spares = spares_[home];
    if (take(home) || std::any_of(region_.partners[home].begin(), region_.partners[home].end(), take) ||
        std::any_of(spares.begin(), spares.end(), take))
      return;
    Buffer spare = region_.buffers[version];
    spare.name += spares.size() < 2 ? std::string(spares.size() + 1, '\'') : "'" + std::to_string(spares.size() + 1);
    added_spares_.push_back(home);
    take(spares.emplace_back(region_.buffers.add(std::move(spare))));
  }

  // Results of one shape move in one loop, since some may trade places.
  void move_results_home() {
    std::map<Shape, std::vector<BufferId>> strays;
    for (const auto& [buffer, holder] : region_.finals) {
      if (region_.is_live(buffer) && storage_of(holder) != buffer)
        strays[region_.buffers[buffer].shape].push_back(buffer);
    }
    for (const auto& [shape, buffers] : strays) {
      Builder builder(domain_of(shape));
      const std::vector<OpId> point = builder.point(shape);
      Origins origins;
      for (const BufferId buffer : buffers) {
        builder.store(
            {buffer, point,
             builder.load(storage_of(region_.finals[buffer]), region_.buffers[buffer].type, point, whole_box(shape))},
            whole_box(shape));
        add_origins(origins, region_.last_changes[buffer]);
      }
      region_.items.emplace_back(Compute{Shared(std::move(builder).finish())}, origins, std::vector<Access>{},
                                 region_.buffers);
    }
  }

  Region& region_;
  Spares& spares_;
  std::unordered_map<BufferId, Life> lives_;
  std::vector<BufferId> versions_;  // in the order in which they are made
  std::unordered_map<BufferId, BufferId> storage_;
  std::vector<BufferId> added_spares_;  // the home of each
  // Of each piece of memory, the latest value so far, and the result that has been promised it.
  std::unordered_map<BufferId, BufferId> tenants_;
  std::unordered_map<BufferId, BufferId> final_tenants_;
};

}  // namespace

void assign_storage(Region& region, Spares& spares) {
  StorageAssigner(region, spares).run(kFreeScratchBytes / region.machine.ranks.count);
}

}  // namespace mudarun::optimizer
