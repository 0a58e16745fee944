#include "measure/critical_path.h"

#include <set>

namespace mudarun {
namespace {

void extend(CriticalPath& path, const CriticalPath& more) {
  path.length_us += more.length_us;
  path.steps.insert(path.steps.end(), more.steps.begin(), more.steps.end());
}

class PathFinder {
 public:
  PathFinder(const LaunchPlan& plan, std::span<const double> step_us) : plan_(plan), step_us_(step_us) {}

  // The times are totals, so a graph counts only where it is first met.
  CriticalPath through_graph(std::size_t graph) {
    return met_.insert(graph).second ? through(plan_.graphs[graph].steps) : CriticalPath{};
  }

 private:
  CriticalPath through(const Step& step) {
    CriticalPath path{step_us_[step.id], {step.id}};
    if (const auto* control = std::get_if<Control>(&step.action)) {
      extend(path, through(control->body));
      extend(path, through(control->otherwise));
    }
    if (const auto* spawn = std::get_if<SpawnStep>(&step.action); spawn != nullptr && spawn->now)
      extend(path, through_graph(spawn->graph));
    return path;
  }

  CriticalPath through(const Block& block) {
    const std::size_t none = block.size();
    std::vector<CriticalPath> own;
    std::vector<double> ends(none + 1, 0);
    std::vector<std::size_t> previous(none, none);
    std::size_t last = none;
    for (std::size_t at = 0; at < block.size(); ++at) {
      for (const std::uint32_t before : block[at].after) {
        if (ends[before] >= ends[previous[at]]) previous[at] = before;
      }
      ends[at] = ends[previous[at]] + own.emplace_back(through(block[at])).length_us;
      if (ends[at] >= ends[last]) last = at;
    }
    CriticalPath path;
    for (std::size_t at = last; at != none; at = previous[at]) extend(path, own[at]);
    return path;
  }

  const LaunchPlan& plan_;
  std::span<const double> step_us_;
  std::set<std::size_t> met_;
};

}  // namespace

CriticalPath critical_path(const LaunchPlan& plan, std::span<const double> step_us) {
  PathFinder finder(plan, step_us);
  CriticalPath path;
  // Tail spawns follow the launched graph one after another.
  for (std::size_t graph = 0; graph < plan.graphs.size(); ++graph) extend(path, finder.through_graph(graph));
  return path;
}

}  // namespace mudarun
