#include <doctest/doctest.h>

#include <fmt/core.h>

#include "schedule/host_schedule.h"
#include "schedule/loop_schedule.h"
#include "support/run_text.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

std::shared_ptr<const LaunchPlan> plan_of_rows(std::int64_t rows, std::int64_t length, const std::string& statements,
                                               Mode mode = Mode::Optimized) {
  return plan_of(fmt::format("buffers:\n  x: {{shape: [{0}, {1}]}}\n  y: {{like: x}}\n  t: {{like: x, temp: true}}\n  "
                             "each: {{shape: {0}}}\n"
                             "  at: {{type: i64, shape: {0}}}\nnodes:\n  - compute: \"{2}\"\n",
                             rows, length, statements),
                 mode);
}

std::int64_t scratch_bytes(const LaunchPlan& plan) {
  std::int64_t bytes = 0;
  for (const BufferId id : plan.used)
    bytes += plan.buffers[id].role == Buffer::Role::Kept ? 0 : plan.buffers[id].bytes();
  return bytes;
}

std::size_t ops_in(const LaunchPlan& plan) {
  std::size_t ops = 0;
  for (const Step* step : plan.steps) {
    for (const Loop& loop : loops_of(*step->task())) ops += loop.ops.size();
  }
  return ops;
}

}  // namespace

TEST_CASE("threads_of_the_host_do_not_share_a_loop_whose_additions_meet") {
  const auto plan = plan_of_rows(1000, 1, "each[arange(1000)] += x[:, 0]; each[999 - arange(1000)] += x[:, 0]");
  REQUIRE(plan->steps.size() == 1);
  CHECK(schedule_on_host(loops_of(*plan->steps.front()->task()).front(), plan->buffers).scatters);
}

TEST_CASE("dependent_reductions_of_a_row_are_one_kernel_and_need_no_scratch") {
  for (const char* statements : {"e = exp(x - max(x, axis=1)[:, None]); y = e / sum(e, axis=1)[:, None]",
                                 "t = exp(x - max(x, axis=1)[:, None]); x = t / sum(t, axis=1)[:, None]",
                                 "d = x - mean(x, axis=1)[:, None]; y = d / sqrt(mean(d * d, axis=1))[:, None]",
                                 "each = mean(x, axis=1); y = (x - each[:, None]) / std(x, axis=1, keepdims=True)",
                                 "at = argmin(abs(x - mean(x, axis=1)[:, None]), axis=1)"}) {
    for (const std::int64_t rows : {2, 300, 70'000}) {
      for (const std::int64_t length : {3, 8, 9, 33, 1000, 4097, 32768}) {
        INFO(std::string(statements), " over ", rows, " rows of ", length);
        const auto plan = plan_of_rows(rows, length, statements);
        CHECK(plan->steps.size() == 1);
        CHECK(scratch_bytes(*plan) == 0);
      }
    }
  }
}

TEST_CASE("a_few_long_rows_and_tall_columns_are_cut_into_pieces") {
  for (const auto& plan :
       {plan_of_rows(3, 10'000'000, "each = sum(x, axis=1)"), plan_of_rows(1'000'000, 64, "y[0] = sum(x, axis=0)")}) {
    REQUIRE(plan->steps.size() == 2);
    CHECK(volume(schedule_loop(*plan->steps[0]->task_as<Compute>(), plan->buffers, plan->machine).geometry.grid) >
          plan->machine.multiprocessors);
  }
}

TEST_CASE("the_pieces_of_a_cut_reduction_stay_apart_when_they_share_an_earlier_result") {
  const auto plan = plan_of_rows(1031, 1031, "at = argmax(x, axis=0)");
  for (const Step* step : plan->steps)
    CHECK(std::ranges::count(loops_of(*step->task()).front().ops, Op::Kind::Reduce, &Op::kind) <= 1);
}

TEST_CASE("a_thread_takes_a_short_window_that_slides_and_the_fields_of_a_record") {
  for (const char* yaml :
       {"{buffers: {x: {shape: 1e6}, y: {like: x}, h: {shape: 31}}, nodes: [compute: 'y = convolve(x, h, \"same\")']}",
        "{buffers: {x: {shape: [1e6, 7]}, y: {shape: [7, 1e6]}}, nodes: [compute: y = x.T]}"}) {
    INFO(std::string(yaml));
    const auto plan = plan_of(yaml, Mode::Optimized);
    const Loop& loop = loops_of(*plan->steps.front()->task()).front();
    CHECK(loop.domain == Shape{1'000'000});
    CHECK_FALSE(loop.has_reduce_ops());
  }
}

TEST_CASE("a_loop_that_reads_records_still_fuses_and_marches") {
  const std::string buffers = "buffers: {r: {shape: [1e5, 3]}, v: {shape: [3, 1e5]}, p: {like: v}}\n";
  for (const char* nodes : {"nodes: [compute: v = 2 * v + 1; p = r.T + v; v = v * p]",
                            "nodes: [{repeat: 100, do: [compute: v = v / 2 + r.T; p += v]}]"})
    CHECK(plan_of(buffers + nodes, Mode::Optimized)->steps.size() == 1);
}

TEST_CASE("a_lattice_step_is_one_kernel") {
  const auto plan = plan_of(
      "buffers:\n  c: {shape: [9, 1, 1]}\n  f: {shape: [9, 500, 500]}\n  g: {like: f, temp: true}\nnodes:\n  - repeat: "
      "2\n    do:\n"
      "      - repeat: 9\n        as: q\n        do:\n          - compute: g[q] = roll(roll(f[q], q // 3 - 1, axis=0), "
      "q % 3 - 1, axis=1)\n"
      "      - compute: rho = sum(g, axis=0); u = sum(c * g, axis=0) / rho; f = g + (rho * (1 + c * u) - g) / 2\n",
      Mode::Optimized);
  CHECK(plan->steps.size() == 2);
  CHECK(scratch_bytes(*plan) == 9 * 500 * 500 * 4);
}

TEST_CASE("chained_locals_grow_linearly_in_every_mode") {
  for (const std::string link :
       {"; g = pad(a, 1, 'edge'); a = (g[2:, 1:-1] + g[:-2, 1:-1] + g[1:-1, 2:] + g[1:-1, :-2]) / 4",
        "; a = a - mean(a, axis=0)", "; a = a * a - roll(a, 7, axis=1)"}) {
    for (const Mode mode : {Mode::Graph, Mode::Optimized}) {
      const auto chain = [&](int links) {
        std::string statements = "a = x";
        for (; links > 0; --links) statements += link;
        return plan_of_rows(600, 700, statements + "; y = a", mode);
      };
      INFO(link, " in mode ", std::string(name_of(mode)));
      const auto few = chain(12);
      const auto many = chain(120);
      CHECK(ops_in(*many) <= 15 * ops_in(*few));
      CHECK(scratch_bytes(*many) <= 4 * 600 * 700 * 4);
    }
  }
}
