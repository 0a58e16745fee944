#include "measure/profile.h"

#include "backend/hardware.h"
#include "backend/tracer.h"
#include "measure/critical_path.h"
#include "measure/silence.h"

namespace mudarun {
namespace {

using Clock = std::chrono::steady_clock;
using Spans = std::vector<StepSpan>;

constexpr std::size_t kMostLaunches = 5;
constexpr std::chrono::seconds kBudget{1};
constexpr int kCopies = 4;
constexpr std::int64_t kMostCopied = std::int64_t{256} << 20U;

double to_us(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

double copy_bytes_per_us(Backend& backend) {
  const std::int64_t bytes = std::min({4 * cache_bytes(backend), kMostCopied, backend.free_bytes(Place::Device) / 4});
  const Memory memory = allocate_for("measuring the bandwidth", backend, 2 * bytes, Place::Device);
  std::array halves = {memory.get(), memory.get() + bytes};
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  for (int copy = 0; copy < kCopies; ++copy) {
    const auto start = Clock::now();
    backend.copy(halves[0], halves[1], bytes);
    // Until both halves have been written, the host may not have given them pages.
    if (copy >= 2) best = std::min<decltype(best)>(best, Clock::now() - start);
    std::swap(halves[0], halves[1]);
  }
  return 2 * static_cast<double>(bytes) / best.count();
}

// Views of one buffer that overlap, as a stencil's do, count once.
std::int64_t bytes_moved(const Task& task, const Buffers& buffers) {
  std::vector<Access> accesses;
  append_accesses(task, buffers, accesses);
  normalize(accesses);
  std::map<std::pair<BufferId, bool>, std::pair<std::int64_t, Box>> sides;
  for (const Access& access : accesses) {
    if (buffers[access.buffer].role == Buffer::Role::Token) continue;
    auto& [count, bounds] = sides.try_emplace({access.buffer, access.writes}, 0, access.box).first->second;
    count += count_of(access.box);
    bounds = bounding_box(bounds, access.box);
  }
  std::int64_t bytes = 0;
  for (const auto& [side, touched] : sides)
    bytes += std::min(touched.first, count_of(touched.second)) * size_bytes(buffers[side.first].type);
  return bytes;
}

std::int64_t length_ns(const Spans& spans) {
  return spans.empty() ? 0 : std::ranges::max(spans, {}, &StepSpan::end_ns).end_ns - spans.front().start_ns;
}

// The launch of median length, of a few that follow a first.
Spans trace_typical_launch(Trial& trial, Launcher& launcher, Tracer& tracer) {
  const auto trace = [&] {
    trial.restore();
    launcher.launch(StreamId{0});
    trial.finish();
    Spans spans = tracer.take_spans();
    std::ranges::sort(spans, {}, &StepSpan::start_ns);
    return spans;
  };
  trial.keep_written(*launcher.bound()->plan);
  const auto end = Clock::now() + kBudget;
  trace();
  std::vector<Spans> launches;
  while (launches.empty() || (launches.size() < kMostLaunches && Clock::now() < end)) launches.push_back(trace());
  std::ranges::sort(launches, {}, length_ns);
  return std::move(launches[(launches.size() - 1) / 2]);
}

// Whether the device itself decides on work of which no run was seen. CUPTI does not see such work on every GPU.
bool may_have_missed(const LaunchPlan& plan, const Spans& spans) {
  std::vector<bool> seen(plan.steps.size());
  for (const StepSpan& span : spans) seen[span.step] = true;
  const auto any_seen = [&](const Block& block) {
    return std::any_of(block.begin(), block.end(), [&](const Step& step) { return seen[step.id]; });
  };
  return std::any_of(plan.steps.begin(), plan.steps.end(), [&](const Step* step) {
    if (step->is_host_control()) return false;
    if (const auto* spawn = std::get_if<SpawnStep>(&step->action))
      return spawn->graph == 0 || !any_seen(plan.graphs[spawn->graph].steps);
    const auto* control = std::get_if<Control>(&step->action);
    return control != nullptr && !any_seen(control->body) && !any_seen(control->otherwise);
  });
}

// How many steps make one call of each node of plain work.
std::map<std::string, std::int64_t> steps_in_a_call(const Program& program) {
  std::map<std::string, std::int64_t> steps;
  for (const Program::Entry& entry : program.graphs) {
    for_each_node_in(entry.graph, [&](const Node& node) {
      if (std::holds_alternative<Work>(node.action) && !node.tasks().empty())
        steps.emplace(node.name(), std::ssize(node.tasks()));
    });
  }
  return steps;
}

GraphProfile summarize_spans(const Program& program, const LaunchPlan& plan, const Spans& spans) {
  std::vector<double> step_us(plan.steps.size());
  std::vector<std::int64_t> runs(plan.steps.size());
  for (const StepSpan& span : spans) {
    step_us[span.step] += to_us(span.end_ns - span.start_ns);
    ++runs[span.step];
  }
  const CriticalPath path = critical_path(plan, step_us);
  GraphProfile profile{plan.graphs.front().name, to_us(length_ns(spans)), path.length_us};
  const std::map<std::string, std::int64_t> steps_of = steps_in_a_call(program);
  std::map<std::string, std::size_t> places;
  std::vector<std::size_t> node_of(plan.steps.size());
  for (const Step* step : plan.steps) {
    if (step->task() == nullptr) continue;
    const auto [place, fresh] = places.emplace(name_of(step->origins), places.size());
    NodeProfile& node = fresh ? profile.nodes.emplace_back(NodeProfile{place->first}) : profile.nodes[place->second];
    for (std::size_t at = 0; fresh && at < step->origins.size(); ++at) node.written.push_back(step->origins[at]->name);
    node_of[step->id] = place->second;
    node.calls += runs[step->id];
    node.total_us += step_us[step->id];
    profile.busy_us += step_us[step->id];
    node.bytes += runs[step->id] * bytes_moved(*step->task(), plan.buffers);
  }
  for (NodeProfile& node : profile.nodes) {
    if (steps_of.contains(node.name)) node.calls = ceil_div(node.calls, steps_of.at(node.name));
  }
  for (const std::size_t step : path.steps) {
    if (runs[step] > 0) profile.nodes[node_of[step]].critical = true;
  }
  for (const StepSpan& span : spans) {
    profile.spans.push_back(
        {node_of[span.step], to_us(span.start_ns - spans.front().start_ns), to_us(span.end_ns - span.start_ns)});
  }
  return profile;
}

// Nothing if it must be traced with host control instead.
std::optional<GraphProfile> profile_graph(Trial& trial, const GraphSpec& graph, const PlanOptions& options) {
  const std::unique_ptr<Tracer> tracer = make_tracer(trial.backend(), trial.services());
  const std::unique_ptr<Launcher> launcher = trial.prepare(graph.name.value, graph.nodes, options, *tracer);
  const Spans spans = trace_typical_launch(trial, *launcher, *tracer);
  const LaunchPlan& plan = *launcher->bound()->plan;
  if (trial.backend().kind() != "cpu" && may_have_missed(plan, spans)) return std::nullopt;
  GraphProfile profile = summarize_spans(launcher->program(), plan, spans);
  profile.host_control = !options.host_control.empty();
  return profile;
}

}  // namespace

std::map<std::string, double> ProfileReport::shares() const {
  double all_us = 0;
  for (const GraphProfile& graph : graphs) all_us += graph.busy_us;
  std::map<std::string, double> by_name;
  for (const GraphProfile& graph : graphs) {
    for (const NodeProfile& node : graph.nodes) {
      for (const std::string& name : node.written)
        by_name[name] += all_us > 0 ? node.total_us / all_us / static_cast<double>(node.written.size()) : 0;
    }
  }
  return by_name;
}

ProfileReport profile_graphs(Model& model, Backend& backend, Mode mode, const std::string& only) {
  ProfileReport report{backend.kind(), backend.description(), mode, copy_bytes_per_us(backend)};
  const Silence silence(model.document());
  Trial trial(model, backend, mode, silence.console());
  trial.visit_first_launches(only, [&](const GraphSpec& graph) {
    PlanOptions options = trial.plan_options(mode);
    std::optional<GraphProfile> profile;
    while (!(profile = profile_graph(trial, graph, options))) options.host_control = "it is being profiled";
    report.graphs.push_back(std::move(*profile));
  });
  if (report.graphs.empty()) fail({}, "the 'run' script launches no graph, so there is nothing to profile");
  return report;
}

}  // namespace mudarun
