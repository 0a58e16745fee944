#include <doctest/doctest.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "backend/cpu/cpu_backend.h"
#include "backend/devices.h"
#include "support/emulated_gpu.h"
#include "support/gpu.h"
#include "support/run_text.h"
#include "support/tiny_gpu.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

// Their values are small whole numbers, so the order of a sum does not matter.
constexpr std::array kBothWays = {
    "y = a.T @ (a @ x % 5)",
    "y = t @ a; t = a @ x % 7",
    "t = max(a, axis=1); y = min(a - x, axis=0)",
    "t = (a @ x + t) % 9; y = t @ a; z = max(a * t[:, None], axis=0)",
    "e = (a + max(a, axis=1)[:, None]) % 9; a = (e + sum(e, axis=1)[:, None]) % 9; y = sum(a, axis=0)",
    "s = sum(x) % 3; t = (sum(a, axis=1) + s) % 4; y = t @ a; s = s + 1",
    "y[1:] = sum(a[1:, 1:], axis=0); t[1:] = sum(a[1:, :-1], axis=1) % 9",
    "t = sum(a[:, i32(x)[:3]], axis=1) + sum(a, axis=1) % 3; y = sum(a * t[:, None] % 5, axis=0)",
    "t = sum(a, axis=1) % 9; y = sum(f64(a), axis=0); z = t @ a",
};

std::string file_of(const char* type, std::int64_t rows, std::int64_t columns, const char* statements, int passes = 1) {
  return fmt::format(
      "buffers:\n"
      "  a: {{type: {0}, shape: [{1}, {2}], init: floor(uniform(1) * 9)}}\n"
      "  t: {{type: {0}, shape: {1}, init: floor(uniform(2) * 9)}}\n"
      "  x: {{type: {0}, shape: {2}, init: floor(uniform(3) * 9)}}\n"
      "  y: {{like: x}}\n"
      "  z: {{like: x}}\n"
      "  s: {{type: {0}}}\n"
      "nodes:\n"
      "  - {{repeat: {4}, do: [compute: \"{3}\", compute: x = (x + y) % 9]}}\n",
      type, rows, columns, statements, passes);
}

std::string random_file(std::int64_t seed) {
  std::mt19937_64 random(seed);
  const char* type = std::array{"f32", "f64", "i32", "i64"}[random() % 4];
  const std::int64_t most = std::array{8, 200, 1000, 4000}[random() % 4];
  const auto columns = static_cast<std::int64_t>(34 + random() % most) / 2 * 2 + seed % 2;
  const auto rows = static_cast<std::int64_t>(140'000 + random() % 60'000) / columns;
  return file_of(type, rows, columns, kBothWays[seed % std::ssize(kBothWays)], 1 + static_cast<int>(random() % 2));
}

// The loops that read the matrix.
std::vector<Loop> passes_over_matrix(const std::string& yaml, const Machine& machine = {}) {
  const auto plan = plan_of(yaml, Mode::Optimized, machine);
  const auto reads_matrix = [&](const Op& op) { return op.reads() && plan->buffers[op.buffer].name == "a"; };
  std::vector<Loop> passes;
  for (const Step* step : plan->steps) {
    for (const Loop& loop : step->task() != nullptr ? loops_of(*step->task()) : std::span<const Loop>()) {
      if (std::ranges::any_of(loop.ops, reads_matrix)) passes.push_back(loop);
    }
  }
  return passes;
}

}  // namespace

TEST_CASE("reductions_along_rows_and_down_columns_read_a_large_matrix_once") {
  for (const char* statements : std::span(kBothWays).first(7)) {
    for (const std::int64_t columns : {35, 1000, 8192, 22'000}) {
      INFO(std::string(statements), " over ", columns, " columns");
      CHECK(passes_over_matrix(file_of("f64", 50'000'000 / columns, columns, statements)).size() == 1);
    }
  }
}

TEST_CASE("columns_are_reduced_by_themselves_where_one_pass_cannot_serve_both_ways") {
  for (const std::string& yaml :
       {file_of("f64", 9000, 5000, "y = t @ a; t = a @ y"), file_of("f64", 9000, 5000, "t = a @ x; y = t / sum(t) @ a"),
        file_of("f64", 9000, 70'000, kBothWays[0]), file_of("f64", 900, 500, kBothWays[0])}) {
    INFO(yaml);
    CHECK(std::ranges::all_of(passes_over_matrix(yaml), [](const Loop& loop) { return loop.run() == 1; }));
  }
}

TEST_CASE("passes_that_reduce_into_one_result_keep_their_runs_apart") {
  const std::string yaml =
      "buffers: {a: {shape: [20001, 1000]}, t: {shape: 20001}, y: {shape: 1000}}\n"
      "nodes: [{repeat: 3, as: j, do: [compute: 't = sum(a, axis=1); y = sum(a + j, axis=0)']}]";
  for (const Loop& loop : passes_over_matrix(yaml))
    CHECK(std::ranges::count_if(loop.stores, [](const Store& store) { return store.run > 1; }) <= 1);
}

TEST_CASE("random_files_that_reduce_both_ways_end_as_they_do_serially") {
  compare_as_on_tiny_gpu(*make_cpu_backend(), random_file, 36);
  int joined = 0;
  for (std::int64_t seed = 0; seed < 18; ++seed) {
    const auto is_joined = [](const Loop& loop) { return loop.run() > 1 && loop.has_reduce_ops(); };
    joined += std::ranges::any_of(passes_over_matrix(random_file(seed), kTinyGpu), is_joined) ? 1 : 0;
  }
  CHECK(joined >= 15);
}

TEST_CASE("compiled_loops_reduce_both_ways_as_the_evaluator_does" * doctest::test_suite("slow")) {
  CpuBackend backend(shared_compiler(), {.least_work = 0, .work_of_text = 0, .most_timed_texts = INT64_MAX});
  backend.compiled()->expect_many_runs();
  compare_as_on_tiny_gpu(backend, random_file, 9);
  REQUIRE(backend.compiled()->expect_many_runs());
  compare_as_on_tiny_gpu(backend, random_file, 9);
}

TEST_CASE("generated_kernels_reduce_both_ways_on_the_host" * doctest::test_suite("slow")) {
  compare_as_on_tiny_gpu(*make_emulated_gpu(), random_file, 5);
}

TEST_CASE("random_files_that_reduce_both_ways_end_on_the_gpu_as_they_do_serially" * doctest::test_suite("gpu")) {
  compare_as_on_tiny_gpu(*gpu_or_skip(), random_file, 54);
}
