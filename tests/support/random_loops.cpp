#include "support/random_loops.h"

#include <fmt/core.h>

#include <random>
#include <vector>

namespace mudarun::test {
namespace {

using Words = std::vector<std::string>;

// Every array has 72 rows, and the counter `k` stays from 1 to 70. Each draw stands in a statement of its own, so that
// a seed means one file under any compiler.
class LoopGenerator {
 public:
  explicit LoopGenerator(std::uint64_t seed) : random_(seed) {}

  RandomLoops file(int most_columns) {
    const std::string type = pick({"i32", "i64", "f32", "f64"});
    RandomLoops made;
    made.buffers = fmt::format(
        "buffers:\n"
        "  a: {{type: {0}, shape: [72, {1}], init: floor(uniform(1) * 100)}}\n"
        "  b: {{like: a, init: floor(uniform(2) * 100)}}\n"
        "  across: {{type: {0}, shape: [{1}, 72], init: floor(uniform(3) * 100)}}\n"
        "  lane: {{type: {0}, shape: {1}, init: floor(uniform(4) * 100)}}\n"
        "  other: {{like: lane}}\n"
        "  square: {{type: {0}, shape: [72, 72], init: floor(uniform(5) * 100)}}\n"
        "  line: {{type: {0}, shape: 72, init: floor(uniform(6) * 100)}}\n"
        "  p: {{type: {0}, shape: [{1}, 3], init: floor(uniform(7) * 100)}}\n"
        "  q: {{like: p, init: floor(uniform(8) * 100)}}\n"
        "  s: {{type: {0}, init: 5}}\n"
        "  passes: {{type: i32}}\n",
        type, 2 + below(most_columns));
    for (int loops = 1 + below(2); loops > 0; --loops) made.nodes += below(5) == 0 ? until_loop() : counted_loop();
    return made;
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % static_cast<std::uint64_t>(bound)); }
  std::string pick(const Words& words) {
    return words[static_cast<std::size_t>(below(static_cast<int>(words.size())))];
  }

  std::string row() {
    if (below(4) > 0) return pick({"k", "k", "k - 1", "k + 1"});
    return pick({"-k", "-1 - k", "71 - k", "k % 5", "k * k % 72", "k // 2", "(k + 1) % 2", "3", "k - 9"});
  }

  // A view of one element in each column.
  std::string columns() {
    const std::string form = pick({"a[{}]", "a[{}]", "b[{}]", "across[:, {}]", "lane"});
    return fmt::format(fmt::runtime(form), row());
  }

  static std::string compute(const std::string& statements) { return fmt::format("compute: \"{}\"", statements); }

  std::string within_columns() {
    const std::string target = columns();
    const std::string first = columns();
    const std::string second = columns();
    switch (below(10)) {
      case 0: return fmt::format(R"({{fill: "{}", value: k}})", target);
      case 1: return fmt::format(R"({{copy: "{}", to: "{}"}})", first, target);
      case 2: return compute(fmt::format("g = {0}; {0} = {1}; {2} = (g + 1) % 101", target, first, second));
      case 4:
        return compute(
            fmt::format("g = line[k - 1] + 1; line[{}] = 3 * g % 101; {} = ({} + g) % 101", row(), target, first));
      case 3: return "swap: [lane, other]";
      default:
        return compute(fmt::format("{} = ({} + 2 * {} + {}) % 101", target, first, second,
                                   pick({"k", "s", "line[k]", "line[i32(k) - 1]"})));
    }
  }

  std::string across_columns() {
    const std::string target = columns();
    const std::string source = columns();
    switch (below(14)) {
      case 0: return compute(fmt::format("{} = roll({}, {})", target, source, pick({"1", "k", "3 - 2 * k", "k % 3"})));
      case 1: return compute(fmt::format("{}[1:] = {}[:-1]", target, source));
      case 2: return compute(fmt::format("s = (s + max({}) + line[{}]) % 89", source, row()));
      case 3: return compute("line[k] = sum(square[k, :k] * line[:k]) % 101");
      case 4: return compute("line[k:] = (line[k:] + square[k:, k] + line[k - 1]) % 101");
      case 5: return compute("square[k:, k + 1:] = (square[k:, k + 1:] + square[k:, k, None] * line[k + 1:]) % 101");
      case 6: return compute("line[k - 1:k + 2] = (line[k - 1:k + 2][::-1] + square[k, k - 1:k + 2]) % 101");
      case 7: return compute("line[:k] = (sum(square[:k, -k:], axis=1) + min(line[k::-1])) % 101");
      case 8: return compute("g = line[:k + 1]; line[1:k + 1] = (g[:-1] + flip(g[1:]) + g[-1]) % 101");
      case 9: return compute(fmt::format("{} = sum(a[k::3], axis=0) % 101", target));
      case 10: return compute("line = (sum(square * line, axis=1) + k) % 101");
      case 11:
        return compute(
            "line[k:] = (square[k:, :k] @ line[:k] + sum(square[k:, k:], axis=1, keepdims=True)[:, 0]) % 101");
      case 12: return pick({R"({fill: "line[k::2]", value: k})", R"({copy: "square[k, :k]", to: "line[-k:]"})"});
      default: return fmt::format("{{if: k % 3 == 1, then: [{}]}}", within_columns());
    }
  }

  // The fields of a record depend on each other, and the records do not.
  std::string within_records() {
    const std::string target = pick({"p", "q"});
    const std::string source = pick({"p", "q"});
    const std::string statement = pick(
        {"{0} = ({0} + roll({1}, 1, axis=1)) % 101", "{0} = ({0} + sum({1}, axis=1)[:, None]) % 101",
         "{0} = stack([{1}[:, 1], {0}[:, 2] + k, {0}[:, 0] + {2}], axis=1) % 101", "{0} = abs(cross(p, q) + k) % 101",
         "{0}[:, 1] = ({1}[:, 2] + {2}) % 101", "{2} = max({1}[:, 1:], axis=1)", "{0}[:, k % 3] = {2}",
         "{0}[:, 1:] = {1}[:, :-1]", "{2} = {1}[:, k % 3]"});
    return compute(fmt::format(fmt::runtime(statement), target, source, columns()));
  }

  std::string counted_loop() {
    std::string text = fmt::format("  - repeat: {}\n    as: k\n    do:\n",
                                   pick({"range(1, 71)", "range(70, 0, -1)", "range(2, 69)", "range(70, 5, -1)"}));
    const bool mixes = below(2) == 0;
    const bool has_records = below(4) == 0;
    for (int nodes = 1 + below(3); nodes > 0; --nodes) {
      text += fmt::format("      - {}\n", has_records && below(4) > 0 ? within_records()
                                          : mixes && below(3) > 0     ? across_columns()
                                                                      : within_columns());
    }
    return text;
  }

  std::string until_loop() {
    const std::string step = pick({"a = (a + roll(a, 1, axis=0)) % 101", "lane = (lane + sum(b, axis=0)) % 101",
                                   "line = (line + max(line)) % 101", "b = (b + max(a)) % 101; a = (a + b) % 101"});
    const bool counts_first = below(2) == 0;
    return fmt::format("  - {{fill: passes, value: 0}}\n  - until: passes >= {}\n    do:\n      - {}\n", 1 + below(20),
                       compute(counts_first ? "passes += 1; " + step : step + "; passes += 1"));
  }

  std::mt19937_64 random_;
};

}  // namespace

RandomLoops random_loops(std::uint64_t seed, int most_columns) { return LoopGenerator(seed).file(most_columns); }

}  // namespace mudarun::test
