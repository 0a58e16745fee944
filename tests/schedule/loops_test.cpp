#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "backend/devices.h"
#include "schedule/march.h"
#include "support/gpu.h"
#include "support/kernels_of.h"
#include "support/random_loops.h"
#include "support/run_text.h"
#include "support/seeds.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

constexpr std::int64_t kUsualSeeds = 60;

RandomLoops loops_of(std::int64_t seed) { return random_loops(seed, seed % 4 == 3 ? 1500 : 40); }

std::string form_of(const Step& step) {
  if (const auto* fused = step.task_as<FusedLoop>())
    return marches(*fused) ? "march" : fused->flag ? "resident while" : "resident";
  if (const auto* compute = step.task_as<Compute>()) return compute->guard ? "guarded" : "kernel";
  return step.task() != nullptr ? "other" : "control";
}

using Forms = std::vector<std::string>;

Forms forms_of(const std::string& yaml) {
  Forms forms;
  const auto plan = plan_of(yaml, Mode::Optimized);
  for (const Step* step : plan->steps) forms.push_back(form_of(*step));
  return forms;
}

// A file of one loop over a statement, whose arrays have that many columns.
std::string loop_over(const std::string& statement, std::int64_t passes, std::int64_t columns) {
  return fmt::format(
      "buffers:\n  x: {{shape: [{0}, {1}]}}\n  y: {{like: x}}\n  v: {{shape: {1}}}\n  t: {{type: i32}}\n"
      "nodes:\n  - {{repeat: 'range(1, {0})', as: k, do: [compute: \"{2}\"]}}\n",
      passes + 1, columns, statement);
}

std::size_t texts_in(const std::string& yaml, Mode mode) {
  const auto plan = plan_of(yaml, mode);
  std::vector<GeneratedKernel> kernels;
  for (const Step* step : plan->steps) {
    if (std::optional<GeneratedKernel> kernel = kernel_of(*step, *plan)) kernels.push_back(std::move(*kernel));
  }
  std::vector<GeneratedKernel*> all(kernels.size());
  std::transform(kernels.begin(), kernels.end(), all.begin(), [](GeneratedKernel& kernel) { return &kernel; });
  share_texts(all);
  std::set<std::string> names;
  for (const GeneratedKernel& kernel : kernels) names.insert(kernel.name);
  return names.size();
}

void compare_with_script(Backend& backend, std::int64_t seed) {
  const RandomLoops loops = loops_of(seed);
  INFO("seed ", seed, ":\n", loops.as_graph());
  const Outcome pass_by_pass = run_text(loops.as_script(), *make_cpu_backend(), Mode::Stream);
  CHECK(first_difference(pass_by_pass, run_text(loops.as_graph(), backend, Mode::Optimized)) == "");
  if (seed % 3 == 0) CHECK(first_difference(pass_by_pass, run_text(loops.as_graph(), backend, Mode::Graph)) == "");
}

}  // namespace

TEST_CASE("random_loops_end_as_they_do_pass_by_pass") {
  const Range range = seeds(kUsualSeeds);
  for (std::int64_t seed = range.low; seed < range.high; ++seed) compare_with_script(*make_cpu_backend(), seed);
}

TEST_CASE("random_loops_end_on_the_gpu_as_they_do_pass_by_pass" * doctest::test_suite("gpu")) {
  const std::unique_ptr<Backend> gpu = gpu_or_skip();
  const Range range = seeds(kUsualSeeds);
  for (std::int64_t seed = range.low; seed < range.high; ++seed) compare_with_script(*gpu, seed);
}

TEST_CASE("random_loops_reach_every_way_to_run_a_loop") {
  std::set<std::string> seen;
  for (std::int64_t seed = 0; seed < kUsualSeeds; ++seed) {
    for (const std::string& form : forms_of(loops_of(seed).as_graph())) seen.insert(form);
  }
  for (const char* form : {"march", "resident", "resident while", "guarded", "kernel"}) {
    INFO(form);
    CHECK(seen.contains(form));
  }
}

TEST_CASE("a_counter_that_picks_a_view_costs_no_steps") {
  for (const Mode mode : {Mode::Graph, Mode::Optimized}) {
    const auto steps = [&](std::int64_t passes) {
      return plan_of(loop_over("v = roll(v, 1) + max(v); x[k, 0] = v[7]", passes, 100'000), mode)->steps.size();
    };
    CHECK(steps(1'000'000) <= 4 * steps(100));
  }
}

TEST_CASE("a_copy_and_a_pivot_of_a_varying_extent_unroll_nothing") {
  const auto model = model_of(loop_over("c = x[k:, 0].copy(); c[0] += 1; v[0] = argmax(c)", 3000, 50));
  CHECK(model->lower_graph(model->document().graphs.front(), Mode::Graph)
            .graphs.front()
            .graph.nodes.front()
            .bodies()
            .front()
            ->nodes.size() == 1);
}

TEST_CASE("a_recurrence_is_one_march") {
  CHECK((forms_of(loop_over("y[k] = x[k] + y[k - 1] / 2", 3000, 5000)) == Forms{"march"}));
  CHECK((forms_of(loop_over("v = v * v + k; y[k] = v", 3000, 5000)) == Forms{"march"}));
}

TEST_CASE("particles_whose_components_depend_on_each_other_are_one_march") {
  for (const std::string step :
       {"x += 0.01 * stack([x[:, 1], -sin(x[:, 0]), x[:, 2]], axis=1)",
        "v -= x / sum(x * x, axis=1, keepdims=True); x += v", "v += cross(v, x); x += v", "v[:, 2] -= 0.01; x += v"}) {
    INFO(step);
    CHECK((forms_of("buffers: {x: {shape: [100000, 3]}, v: {like: x}}\nnodes: [{repeat: 100, do: [compute: '" + step +
                    "']}]") == Forms{"march"}));
  }
}

TEST_CASE("pivots_that_all_columns_share_march_first") {
  const std::string statement = "g = 3 - v[k - 1]; v[k] = 1 / g; y[k] = (x[k] + y[k - 1]) / g";
  CHECK((forms_of(loop_over(statement, 3000, 5000)) == Forms{"march", "march"}));
}

TEST_CASE("a_march_loads_nothing_that_the_stride_before_has_stored") {
  const auto plan = plan_of(loop_over("y[k] = x[k] + y[k - 1] / 2", 3000, 5000), Mode::Optimized);
  const MarchSchedule schedule = schedule_march(*plan->steps.front()->task_as<FusedLoop>(), plan->buffers, {});
  REQUIRE(schedule.stretches.size() == 1);
  const MarchSchedule::Stretch& stretch = schedule.stretches.front();
  const auto loaded = std::count_if(stretch.carries.begin(), stretch.carries.end(), [&](const auto& carry) {
    return stretch.loop.ops[carry.next].kind == Op::Kind::Load;
  });
  CHECK(loaded == stretch.passes);
  CHECK(std::ssize(stretch.carries) == stretch.passes + 1);
}

TEST_CASE("passes_that_do_not_depend_on_each_other_are_one_kernel") {
  CHECK((forms_of(loop_over("y[k] = roll(x[k], 1) + k", 3000, 5000)) == Forms{"kernel"}));
}

TEST_CASE("only_tiny_work_stays_in_one_block") {
  const std::string statement = "y[k] = roll(y[k - 1], 1) / sum(y[k - 1])";
  CHECK((forms_of(loop_over(statement, 300, 500)) == Forms{"resident"}));
  CHECK(forms_of(loop_over(statement, 300, 500'000)).size() >= 300);
}

TEST_CASE("a_while_that_copies_or_fills_is_resident_or_guarded") {
  for (const std::string statement : {"v = roll(v, 1)", "w = 0; w[t] = 1"}) {
    const auto forms = [&](std::int64_t length) {
      return forms_of(
          fmt::format("buffers: {{v: {{shape: {}}}, w: {{like: v}}, t: {{type: i32}}}}\n"
                      "nodes: [{{while: t < 5, do: [compute: '{}; t += 1']}}]",
                      length, statement));
    };
    INFO(statement);
    CHECK(std::ranges::count(forms(100), "resident while") == 1);
    CHECK(std::ranges::count(forms(300'000), "guarded") > 0);
  }
}

TEST_CASE("the_passes_of_an_unrolled_loop_share_a_few_texts") {
  for (const Mode mode : {Mode::Graph, Mode::Optimized}) {
    CHECK(texts_in(loop_over("y = minimum(y, y[:, k, None] + y[k])", 999, 1000), mode) <= 16);
    CHECK(texts_in(loop_over("v = roll(v, 1) + v; x[t, 0] = v[7]; t += 1", 200, 100'000), mode) <= 12);
  }
}

TEST_CASE("branches_on_a_counter_are_settled_in_a_long_loop") {
  const Forms forms = forms_of(
      "buffers: {v: {shape: 100000}, frames: {shape: [1000, 100000]}}\nnodes:\n  - repeat: 70000\n    as: t\n    do:\n"
      "      - compute: v = v / sum(v)\n      - {if: t % 70 == 3, then: [compute: 'frames[t // 70] = v']}\n");
  CHECK(std::count(forms.begin(), forms.end(), "control") <= 1);
}

TEST_CASE("updates_that_read_a_row_and_a_column_share_a_pass_over_memory") {
  const auto plan = plan_of(loop_over("y = minimum(y, y[:, k, None] + y[k])", 999, 1000), Mode::Optimized);
  CHECK(std::count_if(plan->steps.begin(), plan->steps.end(), [](const Step* step) {
          return step->task_as<Compute>() != nullptr && step->task_as<Compute>()->loop->points() == 1'000'000;
        }) <= 999 / 8);
}
