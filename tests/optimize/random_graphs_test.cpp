#include <doctest/doctest.h>

#include "backend/devices.h"
#include "support/gpu.h"
#include "support/random_graph.h"
#include "support/random_statements.h"
#include "support/run_text.h"
#include "support/seeds.h"

using namespace mudarun;
using namespace mudarun::test;

namespace {

void compare_with_serial(Backend& backend, std::int64_t seed, const std::string& yaml) {
  INFO("seed ", seed, ":\n", yaml);
  const Outcome serial = run_text(yaml, *make_cpu_backend(), Mode::Stream);
  CHECK(first_difference(serial, run_text(yaml, backend, Mode::Optimized)) == "");
  if (seed % 3 == 0)
    CHECK(first_difference(serial, run_text(yaml, backend, seed % 2 == 0 ? Mode::Graph : Mode::Stream)) == "");
}

}  // namespace

TEST_CASE("random_graphs_end_as_they_do_serially") {
  const Range range = seeds(300);
  for (std::int64_t seed = range.low; seed < range.high; ++seed)
    compare_with_serial(*make_cpu_backend(), seed, random_graph(seed));
}

TEST_CASE("random_statements_end_as_they_do_serially") {
  const Range range = seeds(200);
  for (std::int64_t seed = range.low; seed < range.high; ++seed)
    compare_with_serial(*make_cpu_backend(), seed, random_statements(seed));
}

TEST_CASE("random_graphs_end_on_the_gpu_as_they_do_serially_on_the_cpu" * doctest::test_suite("gpu")) {
  const std::unique_ptr<Backend> gpu = gpu_or_skip();
  const Range range = seeds(60);
  // Only large arrays get the kernels that move 16 bytes at a time.
  for (std::int64_t seed = range.low; seed < range.high; ++seed) {
    compare_with_serial(*gpu, seed, random_graph(seed, seed % 5 == 4 ? 40 : 1));
    if (seed % 2 == 0) compare_with_serial(*gpu, seed, random_statements(seed));
  }
}
