#include "report/stage_listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "codegen/kernel.h"
#include "ir/print.h"
#include "schedule/loop_schedule.h"
#include "schedule/march.h"
#include "schedule/resident.h"
#include "schedule/sweep_schedule.h"

namespace mudarun {
namespace {

std::string ir_of(const Task& task, const Buffers& buffers) {
  std::string text;
  if (const auto* fused = std::get_if<FusedLoop>(&task))
    text = fmt::format("at most {}, each:\n", counted(fused->count, "pass"));
  for (const Loop& loop : loops_of(task)) text += print(loop, buffers);
  return text;
}

std::string schedule_of(const Task& task, const LaunchPlan& plan) {
  if (const auto* compute = std::get_if<Compute>(&task))
    return describe(schedule_loop(*compute, plan.buffers, plan.machine));
  if (const auto* fused = std::get_if<FusedLoop>(&task))
    return marches(*fused) ? describe(schedule_march(*fused, plan.buffers, plan.machine))
                           : describe(schedule_resident(*fused, plan.buffers));
  return describe(schedule_sweep(*std::get<Stencils>(task).sweep, plan.buffers, plan.machine).value());
}

// The generated text has one statement or brace a line, and no indentation.
std::string indented(const std::string& text) {
  std::string out;
  std::size_t depth = 0;
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with('}') && depth > 0) --depth;
    if (!line.empty()) out += std::string(line.starts_with('#') ? 0 : 2 * depth, ' ') + line + '\n';
    if (line.ends_with('{')) ++depth;
  }
  return out;
}

struct Listed {
  const Step* first;
  GeneratedKernel kernel;
  std::int64_t steps = 0;
};

std::vector<Listed> kernels_of(const LaunchPlan& plan) {
  std::vector<Listed> kernels;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Step* step : plan.steps) {
    std::optional<GeneratedKernel> kernel =
        step->task() != nullptr ? generate_kernel(*step->task(), plan.buffers, plan.machine, step->overlaps)
                                : std::nullopt;
    if (!kernel) continue;
    const auto [place, fresh] = places.try_emplace({kernel->name, describe(step->origins)}, kernels.size());
    if (fresh) kernels.push_back({step, std::move(*kernel)});
    ++kernels[place->second].steps;
  }
  std::vector<GeneratedKernel*> texts(kernels.size());
  std::ranges::transform(kernels, texts.begin(), [](Listed& listed) { return &listed.kernel; });
  share_texts(texts);
  return kernels;
}

}  // namespace

std::string list_stage(const std::vector<std::shared_ptr<const LaunchPlan>>& plans, Stage stage) {
  const std::string_view mark = stage == Stage::Cuda ? "//" : "#";
  std::string out = stage == Stage::Cuda ? std::string(kernel_prelude()) : "";
  std::set<std::string> defined;
  for (const std::shared_ptr<const LaunchPlan>& plan : plans) {
    int number = 0;
    for (const Listed& listed : kernels_of(*plan)) {
      out += fmt::format("{}{} graph {}, kernel {}{}\n", out.empty() ? "" : "\n", mark, plan->graphs.front().name,
                         ++number, listed.steps > 1 ? fmt::format(", in {} places", listed.steps) : "");
      for (const Caption& caption : captions_of(listed.first->origins))
        out += fmt::format("{}   {}\n", mark, caption.label());
      if (stage == Stage::Ir) out += ir_of(*listed.first->task(), plan->buffers);
      if (stage == Stage::Schedule) out += schedule_of(*listed.first->task(), *plan) + '\n';
      if (stage == Stage::Cuda)
        out += defined.insert(listed.kernel.name).second ? indented(listed.kernel.text)
                                                         : fmt::format("// is {}, as above\n", listed.kernel.name);
    }
  }
  return out;
}

}  // namespace mudarun
