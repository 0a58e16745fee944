#include "support/random_reductions.h"

#include <doctest/doctest.h>

#include <set>

#include "backend/devices.h"
#include "schedule/loop_schedule.h"
#include "support/gpu.h"
#include "support/run_text.h"
#include "support/seeds.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

void compare_with_serial(Backend& backend, std::int64_t seed, std::int64_t elements) {
  const std::string yaml = random_reductions(seed, elements);
  INFO("seed ", seed, ":\n", yaml);
  const Outcome serial = run_text(yaml, *make_cpu_backend(), Mode::Stream);
  CHECK(first_difference(serial, run_text(yaml, backend, Mode::Optimized)) == "");
  if (seed % 3 == 0) CHECK(first_difference(serial, run_text(yaml, backend, Mode::Graph)) == "");
}

std::int64_t elements_on_gpu(std::int64_t seed) { return seed % 2 == 0 ? 5000 : 1'500'000; }

std::string kind_of(const LoopSchedule& schedule) {
  if (const auto* flat = std::get_if<FlatSchedule>(&schedule.form))
    return flat->private_stores.empty() ? "flat" : "private counts";
  const auto* rows = std::get_if<RowsSchedule>(&schedule.form);
  if (rows == nullptr) return "tiled";
  if (rows->stride > 1) return "columns";
  const std::string readers = rows->row_axes < schedule.loop.domain.size() ? ", with readers" : "";
  if (rows->blocks > 1) return "cluster" + readers;
  return (rows->group < kWarp ? "sub-warp" : rows->group == kWarp ? "warp" : "block") + readers;
}

}  // namespace

TEST_CASE("random_reductions_end_as_they_do_serially") {
  const Range range = seeds(150);
  for (std::int64_t seed = range.low; seed < range.high; ++seed)
    compare_with_serial(*make_cpu_backend(), seed, seed % 10 == 9 ? 600'000 : 3000);
}

TEST_CASE("random_reductions_reach_every_schedule_of_a_loop") {
  std::set<std::string> reached;
  for (std::int64_t seed = 0; seed < 100; ++seed) {
    const auto plan = plan_of(random_reductions(seed, elements_on_gpu(seed)), Mode::Optimized);
    for (const Step* step : plan->steps) {
      if (const auto* compute = step->task_as<Compute>())
        reached.insert(kind_of(schedule_loop(*compute, plan->buffers, plan->machine)));
    }
  }
  for (const char* kind : {"flat", "private counts", "tiled", "columns", "sub-warp", "warp", "block",
                           "sub-warp, with readers", "block, with readers", "cluster", "cluster, with readers"})
    CHECK_MESSAGE(reached.contains(kind), std::string(kind));
}

TEST_CASE("random_reductions_end_on_the_gpu_as_they_do_serially_on_the_cpu" * doctest::test_suite("gpu")) {
  const std::unique_ptr<Backend> gpu = gpu_or_skip();
  const Range range = seeds(100);
  for (std::int64_t seed = range.low; seed < range.high; ++seed) compare_with_serial(*gpu, seed, elements_on_gpu(seed));
}
