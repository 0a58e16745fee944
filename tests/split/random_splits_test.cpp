#include <doctest/doctest.h>

#include <array>
#include <random>

#include "backend/devices.h"
#include "support/emulated_gpu.h"
#include "support/gpu.h"
#include "support/random_graph.h"
#include "support/random_loops.h"
#include "support/random_reductions.h"
#include "support/random_statements.h"
#include "support/random_stencils.h"
#include "support/run_text.h"
#include "support/seeds.h"
#include "team/team.h"

// ranks_test.py starts each of these under mpirun.
using namespace mudarun;
using namespace mudarun::test;

namespace {

// Steps over fields that are long enough for deep halos, and for exchanges to overlap.
std::string long_fields(std::int64_t seed) {
  const std::array steps = {
      "g = pad(a, 1); a = g[:-2, 1:-1] + g[2:, 1:-1] * 3 + g[1:-1, 2:]",
      "g = pad(a, 2, 'reflect'); a += g[:-4, 2:-2] * b + g[3:-1, 4:]",
      "b = roll(a, 1, 0) + b * 5; a += roll(b, -2, 0)",
      "a[1:-1] += a[:-2] * 3 + a[2:]; a[0] = a[1]; a[-1] = a[-3]",
      "edges += a[1:] - a[:-1] * 3; a[1:-1] += edges[1:] * 7 - edges[:-1]",
      "a, b = b, a + pad(b, 1, 'edge')[2:, 1:-1]; a[1700, 2] += 1; a[:, 0] = 0",
      "b += sum(a) + roll(a, 1, 0); a[::2] += b[1::2]",
  };
  std::mt19937_64 random(seed);
  std::string nodes;
  for (std::uint64_t left = 1 + random() % 2; left > 0; --left) {
    std::string statements = steps.at(random() % steps.size());
    for (std::size_t at = 0; (at = statements.find("; ", at)) != std::string::npos;) statements.replace(at, 2, "\\n");
    nodes += fmt::format("{{compute: \"{}\"}}, ", statements);
  }
  return fmt::format(R"(
buffers:
  a: {{type: i32, shape: [3400, 4], init: uniform(1) * 100}}
  b: {{type: i32, shape: [3400, 4], init: uniform(2) * 100}}
  edges: {{type: i32, shape: [3399, 4], init: uniform(3) * 100}}
nodes: [{{repeat: {}, do: [{}]}}])",
                     2 + random() % 20, nodes);
}

std::string random_file(std::int64_t seed) {
  const std::int64_t own = seed / 6;
  switch (seed % 6) {
    case 0: return random_graph(own, own % 4 == 3 ? 5 : 1);
    case 1: return random_reductions(own, 3000);
    case 2: return random_loops(own, 40).as_graph();
    case 3: return random_stencils(own, 1 + static_cast<int>(own % 3));
    case 4: return long_fields(own);
    default: return random_statements(own);
  }
}

std::unique_ptr<Model> split_at_random(const std::string& yaml, std::int64_t seed, Machine machine, const Team& team) {
  std::unique_ptr<Document> document = parse_document("test.yaml", yaml);
  std::mt19937_64 random(seed);
  const bool splits_all = random() % 2 == 0;
  for (BufferSpec& buffer : document->buffers) {
    if (buffer.shape) buffer.split = splits_all || random() % 3 != 0;
  }
  machine.ranks = team.ranks();
  machine.ranks.overlap = random() % 2 == 0;
  return std::make_unique<Model>(std::move(document), registered_builtins(), shared_compiler(), machine);
}

void compare_with_one_process(Backend& backend, std::int64_t usual_seeds) {
  Team& team = Team::join();
  backend.join(team);
  const Range range = seeds(usual_seeds);
  for (std::int64_t seed = range.low; seed < range.high; ++seed) {
    const std::string yaml = random_file(seed);
    const Mode mode = seed % 7 == 0 ? Mode::Stream : seed % 7 == 1 ? Mode::Graph : Mode::Optimized;
    Outcome shared = run_model(*split_at_random(yaml, seed, backend.machine(), team), backend, mode);
    shared[""] = text_of_first_rank(team.script(), shared[""]);
    INFO("seed ", seed, ":\n", yaml);
    if (seed % team.ranks().count == team.ranks().own)
      CHECK(first_difference(run_text(yaml, *make_cpu_backend(), Mode::Stream), shared) == "");
  }
  team.leave(Status::Ok);
}

}  // namespace

TEST_CASE("split_files_end_as_they_do_in_one_process" * doctest::test_suite("ranks")) {
  compare_with_one_process(*make_cpu_backend(), 100);
}

TEST_CASE("split_files_end_with_generated_kernels_as_they_do_in_one_process" * doctest::test_suite("ranks")) {
  compare_with_one_process(*make_emulated_gpu(), 5);
}

TEST_CASE("split_files_end_on_the_gpu_as_they_do_in_one_process" * doctest::test_suite("ranks")) {
  compare_with_one_process(*gpu_or_skip(), 25);
}
