#include <doctest/doctest.h>

#include <algorithm>

#include "ir/cost.h"
#include "schedule/tuning.h"
#include "support/run_text.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

std::int64_t tasks_in(const Block& block) {
  return std::count_if(block.begin(), block.end(), [](const Step& step) { return step.task() != nullptr; });
}

std::int64_t kernels_of(const std::string& yaml) { return tasks_in(plan_of(yaml, Mode::Optimized)->graphs[0].steps); }

const Control& only_loop(const LaunchPlan& plan) {
  const Block& steps = plan.graphs[0].steps;
  const auto found = std::find_if(steps.begin(), steps.end(),
                                  [](const Step& step) { return std::holds_alternative<Control>(step.action); });
  REQUIRE(found != steps.end());
  return std::get<Control>(found->action);
}

constexpr std::string_view kPlate = "buffers:\n  u: {shape: [512, 512]}\n  v: {like: u}\n  s: {}\nnodes:\n";

}  // namespace

TEST_CASE("options_is_one_kernel_and_stores_no_temp") {
  const auto plan = plan_of(example("bench/options.yaml"), Mode::Optimized);
  CHECK(tasks_in(plan->graphs[0].steps) == 1);
  CHECK(plan->used.size() == 5);
}

TEST_CASE("cg_takes_two_kernels_an_iteration") { CHECK(kernels_of(example("bench/cg.yaml")) == 2 * 200 + 1); }

TEST_CASE("every_variant_of_heat_takes_several_steps_a_pass_and_copies_nothing_between_sweeps") {
  for (const std::string variant :
       {"", "_ghost", "_f64", "_nine", "_radius2", "_edge", "_wrap", "_field", "_odd", "_1d"}) {
    const std::string file = "bench/heat" + variant + ".yaml";
    INFO(file);
    const auto plan = plan_of(example(file), Mode::Optimized);
    // A lone sweep cannot write over its own input, so one that takes all the steps is followed by a copy.
    REQUIRE(std::all_of(plan->steps.begin(), plan->steps.end() - (plan->steps.size() == 2 ? 1 : 0),
                        [](const Step* step) { return step->task_as<Stencils>() != nullptr; }));
    for (const Step* step : plan->steps) {
      if (step != plan->steps.back()) CHECK(step->task_as<Stencils>()->sweep->stages.size() >= 4);
    }
  }
}

TEST_CASE("a_stencil_between_swaps_needs_no_copy") {
  CHECK(kernels_of(std::string(kPlate) +
                   "  - repeat: 32\n    do:\n      - compute: v = u + pad(u, 1)[2:, 2:]\n      - swap: [u, v]\n") <= 4);
}

TEST_CASE("a_while_pass_is_its_stencil_and_its_test") {
  const auto plan =
      plan_of(std::string(kPlate) + "  - until: max(u) < 1\n    do:\n      - compute: u = u + pad(u, 1)[2:, 2:]\n",
              Mode::Optimized);
  // One more kernel tells the node whether to go on.
  CHECK(tasks_in(only_loop(*plan).body) == 2 * tuning::kGuardedPasses + 1);
}

TEST_CASE("the_residual_of_an_interior_shares_the_kernel_that_updates_it") {
  const std::string step = "w = u[:-2, 1:-1] + u[1:-1, 2:]; s += max(abs(w - u[1:-1, 1:-1])); u[1:-1, 1:-1] = w";
  // The other kernel of a step adds up its partial results.
  CHECK(kernels_of(fmt::format("{0}  - compute: {1}\n  - compute: {1}\n", kPlate, step)) <= 2 * 2);
}

TEST_CASE("argmax_of_a_large_array_passes_over_it_once") {
  for (const std::string axis : {"None", "0"}) {
    const auto plan = plan_of(
        "buffers: {x: {shape: [4096, 4096]}, at: {type: i64, shape: 4096}}\nnodes:\n"
        "  - compute: at = argmax(x, axis=" +
            axis + ")\n",
        Mode::Optimized);
    CHECK(std::ranges::count_if(plan->steps, [](const Step* step) {
            return extent_of_work(*step->task_as<Compute>()->loop) > 4096 * 4096 / 10;
          }) == 1);
  }
}

TEST_CASE("a_thread_takes_all_components_of_a_stack_of_long_formulas") {
  const auto plan = plan_of(R"(
buffers: {v: {shape: [300, 300, 3]}, y: {shape: [298, 298, 3]}}
nodes:
  - compute: |
      a = (v[2:, 1:-1] - v[:-2, 1:-1]) / 2
      b = (v[1:-1, 2:] - v[1:-1, :-2]) / 2
      y = stack([b[..., 2], -a[..., 2], a[..., 1] - b[..., 0]], axis=-1)
)",
                            Mode::Optimized);
  REQUIRE(plan->steps.size() == 1);
  CHECK(plan->steps.front()->task_as<Compute>()->loop->domain == Shape{298, 298});
}

TEST_CASE("a_dead_store_goes") {
  CHECK(kernels_of(std::string(kPlate) + "  - compute: v = sum(u)\n  - {fill: v, value: 1}\n") == 1);
}

TEST_CASE("a_consumer_finishes_the_reduction_and_its_scalar_work") {
  CHECK(kernels_of(std::string(kPlate) + "  - kernel: norm(u, s)\n  - compute: s = 1 / s\n  - kernel: scale(s, u)\n") ==
        2);
}

TEST_CASE("small_independent_formulas_share_a_kernel") {
  CHECK(kernels_of("buffers: {a: {shape: 10}, b: {shape: [7, 30]}, c: {}}\nnodes:\n  - compute: a += 1\n  - compute: b "
                   "*= 2\n  - compute: c -= 3\n") == 1);
}

TEST_CASE("a_forced_launch_is_not_fused") {
  CHECK(kernels_of(std::string(kPlate) + "  - {compute: v = u + 1, grid: 4, block: 64}\n  - compute: u = v * 2\n") ==
        2);
}
