#include "optimize/optimize.h"

#include <utility>

#include "optimize/call_libraries.h"
#include "optimize/isolate_nodes.h"
#include "optimize/liveness.h"
#include "optimize/passes.h"
#include "optimize/reduce_both_ways.h"
#include "schedule/cut_reductions.h"
#include "schedule/unroll_loops.h"

namespace mudarun {
namespace optimizer {
namespace {

class Driver {
 public:
  Driver(Program& program, const Machine& machine, const PassObserver& observe)
      : observe_(observe), program_(program), machine_(machine), buffers_(program.symbols.buffers) {
    for_each_node_in(program.graphs.front().graph, [&](const Node& node) {
      launches_graphs_ = launches_graphs_ || !graphs_launched_by(node).empty();
    });
  }

  void run() {
    // A launch goes on in the graphs that it spawns.
    Live at_end;
    for (const BufferId id : program_.symbols.named_buffers) {
      const bool outlives = program_.keeps_temps || launches_graphs_;
      if (outlives && std::as_const(buffers_)[id].role == Buffer::Role::Temp) at_end.insert(id);
    }
    LoopUnroller unroller(Unrolling::ToFuse, [this](const Repeat& repeat) { return in_one_kernel(repeat); });
    for (Program::Entry& entry : program_.graphs) {
      unroller.unroll(entry.graph);
      // A copy, since a graph that spawns itself is looked at while it is being changed.
      ComputeGraph graph = launches_graphs_ ? entry.graph : std::move(entry.graph);
      optimize_body(graph, at_end);
      entry.graph = std::move(graph);
    }
  }

 private:
  std::function<bool(BufferId)> live_in(const Live& live) const {
    return [this, &live](BufferId id) { return buffers_[id].role == Buffer::Role::Kept || live.contains(id); };
  }

  template <class Pass, class... Arguments>
  void run_pass(Region& region, std::string_view name, const Pass& pass, Arguments&&... arguments) {
    pass(region, std::forward<Arguments>(arguments)...);
    if (!observe_) return;
    for (const Item& item : region.items) observe_(name, item.task, buffers_);
  }

  void optimize_region(Region& region) {
    const auto run = [&](auto&&... what) { run_pass(region, what...); };
    run("join_library_calls", join_library_calls);
    run("unroll_short_axes", unroll_short_axes);
    run("split_temps", split_temps);
    // A widened store writes the rim too, which a graph running alongside may be using.
    if (!launches_graphs_) run("widen_stores", widen_stores);
    run("rename_versions", rename_versions);
    run("remove_dead_stores", remove_dead_stores);
    for (const bool scratch_only : {true, false}) {
      run("recompute_values", recompute_values, scratch_only);
      run("fuse_loops", fuse_loops, false, nullptr);
    }
    run("compute_slices_first", compute_slices_first);
    run("chain_stencils", chain_stencils, !launches_graphs_);
    run("fuse_loops", fuse_loops, true, &explainer_);
    run("assign_storage", assign_storage, spares_);
  }

  Region as_written(std::span<const Node> nodes, std::function<bool(BufferId)> is_live) {
    Region region{buffers_, machine_, std::move(is_live)};
    for (const Node& node : nodes) {
      for (std::size_t part = 0; part < node.tasks().size(); ++part)
        region.items.emplace_back(node.tasks()[part], node.origins, node.order, buffers_).part = part;
    }
    return region;
  }

  // Scratch is private to a written node, so only declared buffers outlive a pass.
  std::vector<Node> in_one_kernel(const Repeat& repeat) {
    if (!may_fuse_passes(repeat)) return {};
    const auto is_live = [this](BufferId id) { return buffers_[id].declared(); };
    Region pass = as_written(repeat.body.nodes, is_live);
    optimize_region(pass);
    run_pass(pass, "merge_small_loops", merge_small_loops);
    std::vector<Node> nodes = fuse_passes(repeat, pass, program_.repeats);
    if (!nodes.empty()) return nodes;
    Region records = as_written(repeat.body.nodes, is_live);
    if (unroll_all_short_axes(records)) nodes = fuse_passes(repeat, records, program_.repeats);
    if (!nodes.empty()) return nodes;
    return keep_in_one_block(repeat, pass, program_.repeats);
  }

  // Appends the nodes that do the same, last first.
  void optimize_work(std::span<const Node> nodes, const Live& live, std::vector<Node>& reversed) {
    Region region = as_written(nodes, live_in(live));
    optimize_region(region);
    run_pass(region, "unroll_records", unroll_records);
    run_pass(region, "merge_small_loops", merge_small_loops);
    for (auto item = region.items.rbegin(); item != region.items.rend(); ++item) {
      reversed.push_back({std::move(item->origins), Work{{std::move(item->task)}}, std::move(item->order), item->part});
    }
  }

  // `live` is what is live before the node, which for a loop takes in all that is live after a pass.
  void optimize_inside(Node& node, const Live& all_live) {
    // A graph may have thousands of branches, and as many temps that live across them.
    Live live;
    for (const Access& access : accesses_of(node, program_)) {
      if (all_live.contains(access.buffer)) live.insert(access.buffer);
    }
    if (auto* loop = std::get_if<While>(&node.action)) {
      loop->body.nodes.push_back({node.origins, Work{loop->test.tasks}});
      loop->body_tests = true;
      live.insert(loop->test.flag);
    }
    for (ComputeGraph* body : node.bodies()) optimize_body(*body, live);
  }

  void optimize_body(ComputeGraph& graph, Live live) {
    std::vector<Node> reversed;
    for (auto end = graph.nodes.end(); end != graph.nodes.begin();) {
      auto first = end;
      while (first != graph.nodes.begin() && is_plain_work(*(first - 1))) --first;
      if (first != end) optimize_work({first, end}, live, reversed);
      while (end != first) step_back(*--end, program_, live);
      if (end == graph.nodes.begin()) break;
      step_back(*--end, program_, live);
      if (!end->bodies().empty()) optimize_inside(*end, live);
      std::optional<Surround> surround = alternate_storage(*end, buffers_, machine_, live_in(live));
      if (surround) reversed.push_back(std::move(surround->after));
      reversed.push_back(std::move(*end));
      if (surround) reversed.push_back(std::move(surround->before));
    }
    graph.nodes.assign(std::make_move_iterator(reversed.rbegin()), std::make_move_iterator(reversed.rend()));
  }

  const PassObserver& observe_;
  Program& program_;
  const Machine& machine_;
  Buffers& buffers_;
  bool launches_graphs_ = false;
  Spares spares_;
  Explainer explainer_;
};

}  // namespace
}  // namespace optimizer

void optimize(Program& program, const Machine& machine, const PassObserver& observe) {
  optimizer::isolate_nodes(program);
  optimizer::call_products(program);
  optimizer::reduce_both_ways(program, machine);
  cut_reductions(program, machine);
  optimizer::Driver(program, machine, observe).run();
  program.optimized = true;
}

}  // namespace mudarun
