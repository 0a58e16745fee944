#include <doctest/doctest.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "backend/cpu/cpu_backend.h"
#include "backend/devices.h"
#include "support/emulated_gpu.h"
#include "support/gpu.h"
#include "support/kernels_of.h"
#include "support/run_text.h"
#include "support/tiny_gpu.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

// Their values are small whole numbers, so the order of a sum does not matter.
constexpr std::array kOverLongRows = {
    "e = (a + max(a, axis=1)[:, None]) % 9; a = (e + sum(e, axis=1)[:, None]) % 9",
    "y = a.T @ (a @ x % 5)",
    "t = argmin(abs(a - sum(a, axis=1)[:, None] % 9), axis=1)",
    "t = sum(a[:, i32(x) * 1000], axis=1); a = (a + t[:, None]) % 9",
    "a += (any(a > 7, axis=1) + max(u8(a), axis=1) + min(f16(a), axis=1))[:, None] > 8",
    "t = (a @ x + t) % 9; y = t @ a",
};

std::string file_of_rows(const char* type, std::int64_t rows, std::int64_t columns, std::string_view statements) {
  return fmt::format(
      "buffers:\n"
      "  a: {{type: {0}, shape: [{1}, {2}], init: floor(uniform(1) * 9)}}\n"
      "  t: {{type: {0}, shape: {1}, init: floor(uniform(2) * 9)}}\n"
      "  x: {{type: {0}, shape: {2}, init: floor(uniform(3) * 9)}}\n"
      "  y: {{like: x}}\n"
      "nodes: [compute: \"{3}\"]\n",
      type, rows, columns, statements);
}

std::string file_for_clusters(std::int64_t seed) {
  std::mt19937_64 random(seed);
  const char* type = std::array{"f32", "f64", "i32", "i64"}[random() % 4];
  const std::string_view statements = kOverLongRows[seed % std::ssize(kOverLongRows)];
  const auto packs = static_cast<std::int64_t>(8250 + random() % 6000);
  const std::int64_t columns = 4 * packs + static_cast<std::int64_t>(random() % 2);
  const bool both_ways = statements.find("y = ") != std::string_view::npos;
  const auto rows = static_cast<std::int64_t>((both_ways ? 33 : 2) + random() % 4);
  return file_of_rows(type, rows, columns, statements);
}

// The blocks in a cluster, for each kernel.
std::vector<std::int64_t> clusters_in(const std::string& yaml, const Machine& machine = {}) {
  const auto plan = plan_of(yaml, Mode::Optimized, machine);
  std::vector<std::int64_t> sizes;
  for (const Step* step : plan->steps) {
    if (const std::optional<GeneratedKernel> kernel = kernel_of(*step, *plan))
      sizes.push_back(kernel->geometry.cluster);
  }
  return sizes;
}

}  // namespace

TEST_CASE("a_cluster_keeps_a_row_that_is_too_long_for_a_block") {
  for (const std::int64_t rows : {2, 5000}) {
    for (const std::int64_t columns : {32'769, 50'257, 262'144}) {
      const std::string yaml = file_of_rows("f32", rows, columns, kOverLongRows[0]);
      INFO(yaml);
      const std::vector<std::int64_t> sizes = clusters_in(yaml);
      REQUIRE(sizes.size() == 1);
      CHECK(sizes.front() > 1);
    }
  }
}

TEST_CASE("the_random_files_use_clusters_only_on_a_gpu_that_has_them") {
  for (std::int64_t seed = 0; seed < 18; ++seed) {
    const std::string yaml = file_for_clusters(seed);
    INFO(yaml);
    CHECK(std::ranges::max(clusters_in(yaml, kTinyGpu)) > 1);
    CHECK(std::ranges::max(clusters_in(yaml, {.architecture = 86, .multiprocessors = 1})) == 1);
  }
}

TEST_CASE("generated_clusters_run_on_the_host_end_as_the_serial_run_does" * doctest::test_suite("slow")) {
  compare_as_on_tiny_gpu(*make_emulated_gpu(), file_for_clusters, 4);
}

TEST_CASE("clusters_end_on_the_gpu_as_the_serial_run_does" * doctest::test_suite("gpu")) {
  compare_as_on_tiny_gpu(*gpu_or_skip(), file_for_clusters, 24);
}
