#include <doctest/doctest.h>

#include <set>

#include "backend/devices.h"
#include "schedule/sweep_schedule.h"
#include "support/gpu.h"
#include "support/random_stencils.h"
#include "support/run_text.h"
#include "support/seeds.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

std::shared_ptr<const LaunchPlan> plan_of_suite(const std::string& name, const std::string& small,
                                                const std::string& large) {
  std::string yaml = example("../tests/bench/suite/" + name + ".yaml");
  REQUIRE(yaml.find(small) != std::string::npos);
  return plan_of(yaml.replace(yaml.find(small), small.size(), large), Mode::Optimized);
}

std::int64_t sweeps_in(const LaunchPlan& plan) {
  return std::count_if(plan.steps.begin(), plan.steps.end(),
                       [](const Step* step) { return step->task_as<Stencils>() != nullptr; });
}

void compare_with_serial(Backend& backend, std::int64_t seed, int scale) {
  const std::string yaml = random_stencils(seed, scale);
  INFO("seed ", seed, ":\n", yaml);
  CHECK(first_difference(run_text(yaml, *make_cpu_backend(), Mode::Stream), run_text(yaml, backend, Mode::Optimized)) ==
        "");
}

}  // namespace

TEST_CASE("a_chain_of_shrinking_filters_is_one_sweep_without_scratch") {
  const auto plan = plan_of_suite("jobs/harris", "n: 24", "n: 4096");
  CHECK(plan->steps.size() == 1);
  CHECK(sweeps_in(*plan) == 1);
  CHECK(plan->used.size() == 2);
}

TEST_CASE("sources_edge_lines_and_probes_stay_inside_sweeps_of_several_steps") {
  for (const auto& plan : {plan_of_suite("jobs/fdtd", "n: 32, steps: 20", "n: 4096, steps: 48"),
                           plan_of_suite("jobs/gray_scott_probe", "n: 32, steps: 20", "n: 4096, steps: 48"),
                           plan_of_suite("npbench/fdtd_2d", "m: 9, n: 11, steps: 5", "m: 1000, n: 1200, steps: 48")}) {
    CHECK(sweeps_in(*plan) > 0);
    CHECK(plan->steps.size() <= 48 / 2);
  }
}

TEST_CASE("of_two_arrays_that_take_turns_a_sweep_stores_one") {
  const auto plan = plan_of_suite("npbench/jacobi_2d", "n: 12, steps: 4", "n: 2800, steps: 49");
  REQUIRE(sweeps_in(*plan) >= 3);
  const Sweep& sweep = *plan->steps[1]->task_as<Stencils>()->sweep;
  CHECK(sweep.stages.size() >= 4);
  CHECK(sweep.stages.size() - sweep.unstored.size() == 1);
}

TEST_CASE("three_axes_take_several_steps_a_pass_or_one_wide_step") {
  const auto heat = plan_of_suite("jobs/heat_volume", "n: 12, steps: 6", "n: 512, steps: 24");
  CHECK(heat->steps.size() <= 24 / 2);
  const auto wave = plan_of_suite("jobs/acoustic", "n: 16, steps: 12", "n: 384, steps: 12");
  CHECK(sweeps_in(*wave) >= 6);
  CHECK(wave->steps.size() <= 12 + 2);
}

TEST_CASE("a_slice_that_is_smoothed_in_place_is_copied_by_no_kernel_of_its_own") {
  const auto plan = plan_of(R"(
buffers: {u: {shape: [3, 2000, 2000]}}
nodes:
  - repeat: 16
    do:
      - compute: u[1, 1:-1, 1:-1] = (u[1, 2:, 1:-1] + u[1, :-2, 1:-1] + u[1, 1:-1, 2:] + u[1, 1:-1, :-2]) / 4
)",
                            Mode::Optimized);
  CHECK(sweeps_in(*plan) == std::ssize(plan->steps));
  CHECK(plan->steps.size() <= 4);
}

TEST_CASE("a_large_field_gets_one_spare_however_many_sweeps_it_takes") {
  for (const char* steps : {"3", "6", "9", "12"})
    CHECK(plan_of_suite("jobs/heat_volume", "n: 12, steps: 6", std::string("n: 512, steps: ") + steps)->used.size() ==
          2);
}

TEST_CASE("random_stencils_reach_every_form_of_sweep") {
  std::set<std::vector<Role>> forms;
  std::set<std::string> features;
  for (std::int64_t seed = 0; seed < 200 && (forms.size() < 4 || features.size() < 3); ++seed) {
    const auto plan = plan_of(random_stencils(seed, 30), Mode::Optimized, {90, 1});
    for (const Step* step : plan->steps) {
      const auto* stencils = step->task_as<Stencils>();
      if (stencils == nullptr) continue;
      const SweepLayout layout = schedule_sweep(*stencils->sweep, plan->buffers, plan->machine).value().layout;
      forms.insert(layout.roles);
      if (layout.wraps != ByRole<bool>{}) features.insert("wrap");
      for (const SweepLayout::Stage& stage : layout.stages) {
        if (stage.active) features.insert(stage.old ? "patch" : "probe");
      }
    }
  }
  CHECK(forms.size() == 4);
  CHECK(features == std::set<std::string>{"patch", "probe", "wrap"});
}

TEST_CASE("random_stencils_end_as_they_do_serially") {
  const Range range = seeds(24);
  // Only the larger arrays are cut into several bands.
  for (std::int64_t seed = range.low; seed < range.high; ++seed)
    compare_with_serial(*make_cpu_backend(), seed, seed % 4 == 3 ? 5 : 1);
}

TEST_CASE("random_stencils_end_on_the_gpu_as_they_do_serially_on_the_cpu" * doctest::test_suite("gpu")) {
  const std::unique_ptr<Backend> gpu = gpu_or_skip();
  const Range range = seeds(24);
  for (std::int64_t seed = range.low; seed < range.high; ++seed)
    compare_with_serial(*gpu, seed, seed % 2 == 1 ? 30 : 2);
}
