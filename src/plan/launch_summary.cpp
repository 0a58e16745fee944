#include "plan/launch_summary.h"

namespace mudarun {
namespace {

// More boxes than this of one buffer are taken as the box around them.
constexpr std::ptrdiff_t kMostBoxes = 64;

// What the steps touch that another launch could, leaving out those of the first graph that are `covered`.
std::vector<Access> shared_accesses(const LaunchPlan& plan, const std::vector<bool>& covered) {
  std::vector<Access> all;
  for (const LaunchPlan::Graph& graph : plan.graphs) {
    for (std::size_t at = 0; at < graph.steps.size(); ++at) {
      if (&graph != plan.graphs.data() || !covered[at]) append_accesses(graph.steps[at], plan.buffers, all);
    }
  }
  std::erase_if(all, [&](const Access& access) {
    return plan.buffers[access.buffer].role == Buffer::Role::Scratch || access.buffer == kSpawns ||
           access.buffer == kEvents || access.buffer == kAfter;
  });
  normalize(all);
  std::vector<Access> few;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), [&](const Access& access) {
      return access.buffer != first->buffer || access.writes != first->writes;
    });
    const bool merged = last - first > kMostBoxes;
    few.insert(few.end(), first, merged ? first + 1 : last);
    for (; merged && first != last; ++first) few.back().box = bounding_box(few.back().box, first->box);
    first = last;
  }
  return few;
}

std::vector<bool> ancestors_of(const Block& steps, std::size_t last) {
  std::vector<bool> marked(steps.size());
  marked[last] = true;
  for (std::size_t at = last + 1; at-- > 0;) {
    for (const std::uint32_t before : steps[at].after) marked[before] = marked[before] || marked[at];
  }
  return marked;
}

std::vector<bool> descendants_of(const Block& steps, std::size_t first) {
  std::vector<bool> marked(steps.size());
  for (std::size_t at = first; at < steps.size(); ++at) {
    marked[at] = at == first || std::any_of(steps[at].after.begin(), steps[at].after.end(),
                                            [&](std::uint32_t before) { return marked[before]; });
  }
  return marked;
}

}  // namespace

LaunchSummary::LaunchSummary(const LaunchPlan& plan) {
  const Block& steps = plan.graphs.front().steps;
  all = shared_accesses(plan, std::vector<bool>(steps.size()));
  for (const Step* step : plan.steps) {
    if (const auto* event = std::get_if<Event>(&step->action); event != nullptr && event->records)
      after_record.emplace(event->id, all);
  }
  std::map<std::int64_t, std::size_t> last_records;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const auto* event = std::get_if<Event>(&steps[at].action);
    if (event == nullptr) continue;
    if (event->records) last_records[event->id] = at;
    if (!after_record.contains(event->id) && !before_wait.contains(event->id))
      before_wait[event->id] = shared_accesses(plan, descendants_of(steps, at));
  }
  for (const auto& [event, at] : last_records) after_record[event] = shared_accesses(plan, ancestors_of(steps, at));
}

}  // namespace mudarun
