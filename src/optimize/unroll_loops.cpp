#include "optimize/passes.h"

namespace mudarun::optimizer {
namespace {

constexpr std::int64_t kLongestUnrolled = 2048;  // in tasks
// What is lost at the ends of a chunk, a copy or an unfused kernel, is spread over this many.
constexpr std::int64_t kChunkTasks = 512;
// Chunks are a multiple of this many passes, which sweeps and ping-pong divide evenly.
constexpr std::int64_t kRoundPasses = 48;

// How many tasks one pass has, or 0 if it is no plain work or has no formulas to fuse.
std::int64_t tasks_in(const ComputeGraph& body) {
  std::int64_t count = 0;
  bool has_formulas = false;
  for (const Node& node : body.nodes) {
    if (!std::holds_alternative<Work>(node.action) || !graphs_launched_by(node).empty()) return 0;
    count += std::ssize(node.tasks());
    for (const Task& task : node.tasks())
      has_formulas = has_formulas || (std::holds_alternative<Compute>(task) && !runs_on_host(task));
  }
  return has_formulas ? count : 0;
}

void add_pass(const Repeat& repeat, const std::function<OpId(Builder&)>& counter, std::vector<Node>& out) {
  for (const Node& node : repeat.body.nodes) {
    for (Task& task : out.emplace_back(node).tasks()) replace_counter(task, repeat.id, counter);
  }
}

void unroll(Node node, std::int64_t& budget, std::vector<Node>& out) {
  const Repeat& repeat = std::get<Repeat>(node.action);
  if (std::all_of(repeat.body.nodes.begin(), repeat.body.nodes.end(), [](const Node& inner) {
        return std::holds_alternative<Work>(inner.action) && inner.tasks().empty();
      }))
    return;
  const std::int64_t tasks = tasks_in(repeat.body);
  std::int64_t chunk = tasks > 0 ? kChunkTasks / tasks : 0;
  chunk -= chunk % (chunk >= kRoundPasses ? kRoundPasses : 2);
  const bool whole = tasks > 0 && (repeat.count == 1 || repeat.count <= kLongestUnrolled / tasks);
  if (budget <= 0 || (!whole && chunk == 0)) return out.push_back(std::move(node));
  const std::int64_t looped = whole ? 0 : repeat.count / chunk * chunk;
  if (!whole) {
    Repeat chunks{repeat.count / chunk, repeat.id, {}};
    for (std::int64_t pass = 0; pass < chunk; ++pass) {
      add_pass(
          repeat,
          [&](Builder& builder) {
            const OpId first =
                builder.apply(Operation::Multiply, builder.counter(repeat.id), builder.constant(Scalar::of(chunk)));
            return builder.apply(Operation::Add, first, builder.constant(Scalar::of(pass)));
          },
          chunks.body.nodes);
    }
    out.push_back({node.origins, std::move(chunks)});
    budget -= chunk * tasks;
  }
  for (std::int64_t pass = looped; pass < repeat.count; ++pass) {
    add_pass(
        repeat, [&](Builder& builder) { return builder.constant(Scalar::of(pass)); }, out);
    budget -= tasks;
  }
}

}  // namespace

void unroll_loops(ComputeGraph& graph, std::int64_t& budget) {
  std::vector<Node> out;
  for (Node& node : graph.nodes) {
    for (ComputeGraph* body : node.bodies()) unroll_loops(*body, budget);
    const auto* branch = std::get_if<If>(&node.action);
    if (node.order.empty() && std::holds_alternative<Repeat>(node.action)) {
      unroll(std::move(node), budget, out);
    } else if (node.order.empty() &&
               (std::holds_alternative<Group>(node.action) || (branch != nullptr && !branch->test))) {
      for (ComputeGraph* body : node.bodies())
        std::move(body->nodes.begin(), body->nodes.end(), std::back_inserter(out));
    } else {
      out.push_back(std::move(node));
    }
  }
  graph.nodes = std::move(out);
}

}  // namespace mudarun::optimizer
