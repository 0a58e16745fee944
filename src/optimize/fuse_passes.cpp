#include <algorithm>
#include <set>

#include "ir/columns.h"
#include "optimize/passes.h"
#include "schedule/march.h"
#include "schedule/resident.h"
#include "schedule/tuning.h"

namespace mudarun::optimizer {
namespace {

// The stages as one loop, without the scratch that only handed values from one to the next.
Loop joined(const std::vector<Loop>& stages, const Buffers& buffers) {
  Builder builder(stages.front().domain);
  for (const Loop& stage : stages) append_in_order(builder, stage);
  mask_overwritten_stores(builder);
  Builder lean(std::move(builder).finish());
  std::set<BufferId> loaded;
  for (const Op& op : lean.ops()) {
    if (op.reads()) loaded.insert(op.buffer);
  }
  std::erase_if(lean.loop().stores, [&](const Store& store) {
    return buffers[store.buffer].role == Buffer::Role::Scratch && !loaded.contains(store.buffer);
  });
  return std::move(lean).finish();
}

// Whether each pass stores to an element of its own, and loads only those that earlier passes have stored to or none
// does.
bool only_appends(const Loop& loop, const Store& store, std::int64_t repeat) {
  const auto is_another = [&](const Store& other) { return other.buffer == store.buffer && &other != &store; };
  if (store.index.size() != 1 || std::any_of(loop.stores.begin(), loop.stores.end(), is_another)) return false;
  const Linear place = linear_form(loop.ops, store.index[0]);
  if (place.terms.size() != 1) return false;
  const Op& counter = loop.ops[place.terms[0].first];
  if (counter.kind != Op::Kind::Counter || counter.number != repeat) return false;
  return std::all_of(loop.ops.begin(), loop.ops.end(), [&](const Op& op) {
    if (!op.reads() || op.buffer != store.buffer) return true;
    const Linear read = op.args.empty() ? Linear{} : linear_form(loop.ops, op.args[0]);
    return read.terms == place.terms && (read.constant - place.constant) * place.terms[0].second < 0;
  });
}

// Two marches, where the columns share a recurrence of single values, as the rows of a tridiagonal solve share their
// pivots. The first march writes out those values for all passes, and the second has columns of its own.
std::vector<Loop> shared_values_first(std::vector<Loop> stages, const Buffers& buffers, std::int64_t repeat) {
  const auto is_wide = [](const Loop& stage) { return !stage.domain.empty(); };
  const auto wide = std::find_if(stages.begin(), stages.end(), is_wide);
  if (wide == stages.end()) return {};
  const Shape domain = wide->domain;
  std::vector<Loop> of_columns;
  std::set<BufferId> shared;
  std::set<BufferId> own;
  for (Loop& stage : stages) {
    if (!is_wide(stage)) stage.domain = domain;
    for (const Store& store : stage.stores) (stage.happens_once(store) ? shared : own).insert(store.buffer);
    std::erase_if(of_columns.emplace_back(stage).stores, [&](const Store& store) { return stage.happens_once(store); });
  }
  const auto is_own = [&](BufferId buffer) { return own.contains(buffer); };
  if (!have_own_columns(of_columns) || std::any_of(shared.begin(), shared.end(), is_own)) return {};
  const Loop pass = joined(stages, buffers);
  for (const Store& store : pass.stores) {
    if (!is_own(store.buffer) && !only_appends(pass, store, repeat)) return {};
  }
  if (pass.can_fail()) return {};
  std::vector<Loop> parts;
  for (const bool of_own : {false, true}) {
    Builder part(pass);
    std::erase_if(part.loop().stores, [&](const Store& store) { return is_own(store.buffer) != of_own; });
    if (!of_own) part.loop().domain.clear();
    if (!part.loop().stores.empty()) parts.push_back(std::move(part).finish());
  }
  return parts;
}

// The loop with the counter as its first axis, if no pass touches what another writes.
std::optional<Loop> side_by_side(const Loop& pass, const Repeat& repeat) {
  Shape domain = pass.domain;
  domain.insert(domain.begin(), repeat.count);
  if (!pass.reductions.empty() || domain.size() > kFirstInnerAxis || !checked_count(domain)) return std::nullopt;
  Builder builder(domain);
  std::vector<OpId> point = builder.point(domain);
  const OpId counter = point.front();
  point.erase(point.begin());
  Rewriter(pass, builder, point, [&](const Op& op, Rewriter&) {
    return op.kind == Op::Kind::Counter && op.number == repeat.id ? std::optional(counter) : std::nullopt;
  }).copy_all();
  Loop all = std::move(builder).finish();
  const bool apart =
      std::all_of(all.stores.begin(), all.stores.end(), [&](const Store& store) { return is_one_to_one(all, store); });
  return apart && !all.stores.empty() && !has_race(all) ? std::optional(std::move(all)) : std::nullopt;
}

// A kernel for each run of passes, in a loop if there are many.
std::vector<Node> in_runs(const FusedLoop& fused, const Origins& origins, std::int64_t& repeats) {
  const std::int64_t runs = fused.count / tuning::kMostFusedPasses;
  const std::int64_t outer = repeats++;
  const auto run = [&](std::int64_t count, const std::function<OpId(Builder&)>& number) -> Node {
    Task task = FusedLoop{fused.stages, count, fused.repeat};
    replace_counter(task, fused.repeat, [&](Builder& builder) {
      const OpId earlier = number(builder);
      return builder.flatten({earlier, builder.counter(fused.repeat, count)}, {0, tuning::kMostFusedPasses});
    });
    return {origins, Work{{std::move(task)}}};
  };
  std::vector<Node> nodes;
  if (runs > 0) {
    Repeat loop{runs, outer, {}};
    loop.body.nodes.push_back(
        run(tuning::kMostFusedPasses, [&](Builder& builder) { return builder.counter(outer, runs); }));
    nodes.push_back({origins, std::move(loop)});
  }
  if (const std::int64_t left = fused.count % tuning::kMostFusedPasses; left > 0)
    nodes.push_back(run(left, [&](Builder& builder) { return builder.index(runs); }));
  return nodes;
}

// The loops of a pass, or none if it has other work.
std::vector<Loop> stages_of(const Region& pass) {
  std::vector<Loop> stages;
  for (const Item& item : pass.items) {
    if (item.loop() == nullptr || !item.order.empty()) return {};
    stages.push_back(*item.loop());
  }
  return stages;
}

Origins origins_of(const Region& pass) {
  Origins origins;
  for (const Item& item : pass.items) add_origins(origins, item.origins);
  return origins;
}

}  // namespace

bool may_fuse_passes(const Repeat& repeat) {
  std::size_t tasks = 0;
  for (const Node& node : repeat.body.nodes) {
    if (!is_plain_work(node)) return false;
    tasks += node.tasks().size();
  }
  return repeat.count >= tuning::kFewestFusedPasses && tasks <= tuning::kMostFusedTasks;
}

std::vector<Node> fuse_passes(const Repeat& repeat, const Region& pass, std::int64_t& repeats) {
  const std::vector<Loop> stages = stages_of(pass);
  if (stages.empty()) return {};
  const Origins origins = origins_of(pass);
  const bool is_one = have_own_columns(stages);
  const std::vector<Loop> parts =
      is_one ? std::vector{joined(stages, pass.buffers)} : shared_values_first(stages, pass.buffers, repeat.id);
  const std::vector<Loop>& whole = is_one ? parts : stages;
  if (std::optional<Loop> all = whole.size() == 1 ? side_by_side(whole.front(), repeat) : std::nullopt)
    return {{origins, Work{{Compute{Shared(std::move(*all))}}}}};
  const auto as_march = [&](const Loop& part) { return FusedLoop{Shared(std::vector{part}), repeat.count, repeat.id}; };
  if (!std::ranges::all_of(parts, [&](const Loop& part) { return marches(as_march(part)); })) return {};
  std::vector<Node> nodes;
  for (const Loop& part : parts) {
    for (Node& node : in_runs(as_march(part), origins, repeats)) nodes.push_back(std::move(node));
  }
  return nodes;
}

std::vector<Node> keep_in_one_block(const Repeat& repeat, const Region& pass, std::int64_t& repeats) {
  std::vector<Loop> stages = stages_of(pass);
  if (stages.empty() || !suits_one_block(stages)) return {};
  return in_runs({Shared(std::move(stages)), repeat.count, repeat.id}, origins_of(pass), repeats);
}

}  // namespace mudarun::optimizer
