#include <map>
#include <utility>

#include "base/overloaded.h"
#include "ir/cost.h"
#include "plan/passes.h"
#include "schedule/resident.h"
#include "schedule/tuning.h"
#include "schedule/unroll_loops.h"

namespace mudarun {
namespace {

OpId load_single(Builder& builder, BufferId buffer, Type type) { return builder.load(buffer, type, {}, {}); }
OpId integer(Builder& builder, std::int64_t value) { return builder.constant(Scalar::of(value)); }
OpId unless_failed(Builder& builder, OpId wanted) {
  return builder.apply(Operation::BitAnd, wanted, builder.apply(Operation::Invert, builder.failed()));
}

// `wanted`, unless `done` has reached `most`, which fails the run.
OpId within_limit(Builder& builder, OpId wanted, OpId done, std::int64_t most, std::int64_t site) {
  const OpId allowed = builder.apply(Operation::BitOr, builder.apply(Operation::Invert, wanted),
                                     builder.apply(Operation::Less, done, integer(builder, most)));
  return builder.apply(Operation::BitAnd, wanted, builder.require(allowed, site));
}

// The loops of the steps, if all are kernels whose launch is ours to choose.
std::optional<std::vector<Loop>> free_loops(const Block& block) {
  std::vector<Loop> loops;
  for (const Step& step : block) {
    const auto* compute = step.task_as<Compute>();
    if (compute == nullptr || compute->on_host || compute->geometry || compute->signal) return std::nullopt;
    loops.push_back(*compute->loop);
  }
  return loops;
}

// How many passes of those kernels a `while` node should hold.
std::int64_t guarded_passes(const std::vector<Loop>& pass) {
  const auto is_large = [](const Loop& loop) { return extent_of_work(loop) > tuning::kMostGuardedPoints; };
  if (std::any_of(pass.begin(), pass.end(), is_large)) return 1;
  return std::min(tuning::kGuardedPasses, tuning::kMostGuardedSteps / std::ssize(pass));
}

Step in_one_block(const Control& loop, const Origins& origins, std::int64_t most) {
  Step step{FusedLoop{Shared(free_loops(loop.body).value()), most, -1, loop.flag}, origins};
  for (const Step& inner : loop.body) {
    add_origins(step.origins, inner.origins);
    step.order.insert(step.order.end(), inner.order.begin(), inner.order.end());
  }
  return step;
}

class Layout {
 public:
  Layout(const Program& program, const PlanOptions& options, std::string spawns_on_host, LaunchPlan& plan)
      : program_(program), options_(options), spawns_on_host_(std::move(spawns_on_host)), plan_(plan) {}

  void lay_out_all() {
    plan_.buffers = program_.symbols.buffers;
    LoopUnroller unroller(Unrolling::ToLaunch);
    for (const Program::Entry& entry : program_.graphs) {
      ComputeGraph graph = entry.graph;
      unroller.unroll(graph);
      Block steps;
      add(graph, steps);
      plan_.graphs.push_back({entry.name, std::move(steps)});
    }
  }

 private:
  using CounterValue = std::function<OpId(Builder&)>;
  // Gives the value to store to a flag, from the one that its test has worked out.
  using Decide = std::function<OpId(Builder&, OpId)>;

  void add(const ComputeGraph& graph, Block& block) {
    for (const Node& node : graph.nodes) {
      // Every step of a node reads its tokens; a step after them all writes those that it must.
      const std::size_t outer = order_.size();
      for (const Access& token : node.order) order_.push_back({token.buffer, false, token.box});
      match(
          node.action, [&](const Work&) { add_tasks(node, block); },
          [&](const Group& group) { add(group.body, block); },
          [&](const Event& event) {
            push({event, node.origins}, block);
          },
          [&](const auto& action) { add(node, action, block); });
      order_.resize(outer);
      if (std::any_of(node.order.begin(), node.order.end(), [](const Access& token) { return token.writes; })) {
        push({Join{}, node.origins}, block).order = node.order;
      }
    }
  }

  Step& push(Step step, Block& block) {
    step.order = order_;
    return block.emplace_back(std::move(step));
  }

  void add_tasks(const Node& node, Block& block) {
    for (Task task : node.tasks()) {
      for (const auto& [repeat, value] : counters_) replace_counter(task, repeat, value);
      Origins origins = origins_of(task, node.origins);
      const auto* compute = std::get_if<Compute>(&task);
      if (compute != nullptr && std::holds_alternative<Work>(node.action) && !stays_a_kernel(*compute))
        task = as_step(*compute);
      Step& step = push({std::move(task), std::move(origins)}, block);
      step.part = node.part;
      // A print fetches its values one by one. Side by side after a conditional node, they crash compute-sanitizer.
      if (node.origins.front()->kind == NodeKind::Print) step.order.push_back(token_access(kPrints, true));
    }
  }

  // Whether a copy or a fill in a `while` must not become a node of its own kind. The test's kernel also signals the
  // loop, and an optimised body of nothing but kernels can be guarded, or put in one block.
  bool stays_a_kernel(const Compute& compute) const {
    if (!open_flag_) return false;
    std::vector<Access> accesses;
    append_accesses(*compute.loop, accesses);
    const auto stores_flag = [&](const Access& access) { return access.writes && access.buffer == open_flag_; };
    const auto is_on_device = [&](const Access& access) { return plan_.buffers[access.buffer].place == Place::Device; };
    return std::ranges::any_of(accesses, stores_flag) ||
           (options_.mode == Mode::Optimized && std::ranges::all_of(accesses, is_on_device));
  }

  Task as_step(const Compute& compute) {
    auto known = memory_nodes_.find(compute.loop.get());
    if (known == memory_nodes_.end()) {
      known =
          memory_nodes_
              .emplace(compute.loop.get(), std::pair{compute.loop, as_memory_node(compute, plan_.buffers, options_)})
              .first;
    }
    return known->second.second.value_or(compute);
  }

  BufferId scratch(Type type, Place place = Place::Device) {
    return plan_.buffers.add(Buffer::scratch(type, {}, place));
  }

  // Adds the kernel that stores `flag`. If the last step of its test is a single thread, that is the kernel.
  void decide(const Node& node, Block& block, BufferId flag, bool tested, const Decide& decision,
              std::optional<Signal> signal) {
    const Compute* last = tested && !block.empty() ? block.back().task_as<Compute>() : nullptr;
    const auto is_flag = [&](const Store& store) { return store.buffer == flag; };
    const bool joins = last != nullptr && last->loop->domain.empty() && last->loop->reductions.empty() &&
                       !last->on_host && !last->geometry && !last->signal && !last->guard;
    Builder builder(joins ? *last->loop : Loop{});
    std::vector<Store>& stores = builder.loop().stores;
    const auto stored = std::find_if(stores.begin(), stores.end(), is_flag);
    const OpId wanted = stored != stores.end() ? stored->value
                        : tested               ? load_single(builder, flag, Type::Bool)
                                               : builder.constant(Scalar::of(true));
    std::erase_if(stores, is_flag);
    builder.store({flag, {}, decision(builder, wanted)}, {});
    Task task = Compute{Shared(std::move(builder).finish()), false, std::nullopt, signal};
    if (joins) {
      block.back().action = std::move(task);
    } else {
      push({std::move(task), node.origins}, block);
    }
  }

  std::optional<Signal> signal_for(const Control& control) const {
    return control.on_host ? std::nullopt : std::optional(Signal{Signal::Kind::Condition, control.flag, control.id});
  }

  void leave_to_host(const Node& node, const std::string& reason) {
    if (fallen_.insert(node.origins.front()->id()).second) plan_.fallbacks.push_back({node.origins.front(), reason});
  }

  void place(const Node& node, Control& control) {
    control.id = controls_++;
    std::optional<std::string> reason = why_not_conditional(control.body);
    if (!reason) reason = why_not_conditional(control.otherwise);
    if (!options_.host_control.empty()) reason = options_.host_control;
    if (options_.mode == Mode::Stream) reason = "the mode is stream";
    control.on_host = reason.has_value();
    if (reason) leave_to_host(node, *reason);
  }

  void add(const Node& node, const Repeat& repeat, Block& block) {
    Control loop{.kind = Control::Kind::Repeat,
                 .flag = scratch(Type::Bool),
                 .body = {},
                 .otherwise = {},
                 .passes = repeat.count,
                 .progress = scratch(Type::I64, Place::Host)};
    const BufferId counter = scratch(Type::I64);
    counters_[repeat.id] = [counter, count = repeat.count](Builder& builder) {
      return builder.clamp(load_single(builder, counter, Type::I64), {0, count});
    };
    add(repeat.body, loop.body);
    counters_.erase(repeat.id);
    place(node, loop);
    for_each_step(loop.body, [&](const Step& step) {
      if (step.task() != nullptr && runs_on_host(*step.task())) plan_.buffers[counter].place = Place::Host;
    });
    decide(
        node, block, loop.flag, false,
        [&](Builder& builder, OpId wanted) {
          builder.store({counter, {}, integer(builder, 0)}, {});
          return unless_failed(builder, wanted);
        },
        signal_for(loop));
    decide(
        node, loop.body, loop.flag, false,
        [&](Builder& builder, OpId) {
          const OpId done =
              builder.apply(Operation::Add, load_single(builder, counter, Type::I64), integer(builder, 1));
          for (const BufferId copy : {counter, loop.progress}) builder.store({copy, {}, done}, {});
          return unless_failed(builder, builder.apply(Operation::Less, done, integer(builder, loop.passes)));
        },
        signal_for(loop));
    push({std::move(loop), node.origins}, block);
  }

  void add(const Node& node, const While& written, Block& block) {
    Control loop{.kind = Control::Kind::While, .flag = written.test.flag, .body = {}, .otherwise = {}};
    const std::optional<BufferId> outer_flag = std::exchange(open_flag_, loop.flag);
    add(written.body, loop.body);
    open_flag_ = outer_flag;
    if (!written.body_tests) add_tasks(node, loop.body);
    place(node, loop);
    const bool tunes = options_.mode == Mode::Optimized && !loop.on_host;
    const std::optional<std::vector<Loop>> pass = tunes ? free_loops(loop.body) : std::nullopt;
    const bool resident = pass && suits_one_block(*pass, tuning::kWhileNodeTime);
    const std::int64_t held = pass && !resident ? std::min(guarded_passes(*pass), written.most) : 1;
    // Only its own failures need end a loop that is one kernel.
    const bool heeds_failures = !resident || std::any_of(pass->begin(), pass->end(), std::mem_fn(&Loop::can_fail));
    const BufferId passes = scratch(Type::I64);
    if (options_.watched && !resident) loop.progress = scratch(Type::I64, Place::Host);
    // The test may store the flag in the middle of a pass, so the kernels go by a copy that changes only at its end.
    const BufferId guard = held > 1 ? scratch(Type::Bool) : loop.flag;
    const auto decision = [&](bool first) {
      return [&, first](Builder& builder, OpId wanted) {
        const OpId done =
            first ? integer(builder, 0)
                  : builder.apply(Operation::Add, load_single(builder, passes, Type::I64), integer(builder, 1));
        builder.store({passes, {}, done}, {});
        if (loop.progress != BufferId{}) builder.store({loop.progress, {}, done}, {});
        const OpId allowed = within_limit(builder, wanted, done, written.most, written.site);
        const OpId again = first || heeds_failures ? unless_failed(builder, allowed) : allowed;
        if (held > 1) builder.store({guard, {}, again}, {});
        return again;
      };
    };
    const std::optional<Signal> signal = resident ? std::nullopt : signal_for(loop);
    if (written.tests_first) add_tasks(node, block);
    decide(node, block, loop.flag, written.tests_first, decision(true), signal);
    decide(node, loop.body, loop.flag, true, decision(false), held > 1 ? std::nullopt : signal);
    if (held > 1) hold_passes(node, loop, held, guard);
    if (resident) return block.push_back(in_one_block(loop, node.origins, written.most));
    push({std::move(loop), node.origins}, block);
  }

  // Adds passes to the body that run only while `guard` is true, and tells the node once, after them all.
  void hold_passes(const Node& node, Control& loop, std::int64_t count, BufferId guard) {
    Block guarded = loop.body;
    for (Step& step : guarded) std::get<Compute>(std::get<Task>(step.action)).guard = guard;
    for (std::int64_t pass = 1; pass < count; ++pass) loop.body.insert(loop.body.end(), guarded.begin(), guarded.end());
    decide(
        node, loop.body, loop.flag, true, [](Builder&, OpId wanted) { return wanted; }, signal_for(loop));
  }

  void add(const Node& node, const If& written, Block& block) {
    if (!written.test) {
      add(written.then, block);
      add(written.otherwise, block);
      return;
    }
    add_tasks(node, block);
    Control branch{.kind = Control::Kind::If, .flag = written.test->flag, .body = {}, .otherwise = {}};
    add(written.then, branch.body);
    add(written.otherwise, branch.otherwise);
    place(node, branch);
    decide(
        node, block, branch.flag, true, [](Builder&, OpId wanted) { return wanted; }, signal_for(branch));
    push({std::move(branch), node.origins}, block);
  }

  void add(const Node& node, const Spawn& spawn, Block& block) {
    SpawnStep step{spawn.graph, std::nullopt, spawn.now, !spawns_on_host_.empty(), spawn.most, spawn.site};
    std::vector<Access> order =
        spawn.now ? accesses_of_launch(spawn.graph, program_) : std::vector{token_access(kSpawns, true)};
    add_tasks(node, block);
    if (spawn.when) step.flag = spawn.when->flag;
    if (step.on_host) {
      leave_to_host(node, spawns_on_host_);
    } else {
      if (!step.flag) step.flag = scratch(Type::Bool);
      const bool self = spawn.graph == plan_.graphs.size();
      const BufferId launches = scratch(Type::I64);
      decide(
          node, block, *step.flag, spawn.when.has_value(),
          [&](Builder& builder, OpId wanted) {
            if (!self) return unless_failed(builder, wanted);
            const OpId done = load_single(builder, launches, Type::I64);
            const OpId again = unless_failed(builder, within_limit(builder, wanted, done, spawn.most, spawn.site));
            builder.store(
                {launches,
                 {},
                 builder.select(again, builder.apply(Operation::Add, done, integer(builder, 1)), integer(builder, 0))},
                {});
            return again;
          },
          Signal{spawn.now ? Signal::Kind::FireAndForget : Signal::Kind::TailLaunch, *step.flag, spawn.graph, self,
                 spawn.launch_site});
      block.back().order.insert(block.back().order.end(), order.begin(), order.end());
    }
    std::vector<Access>& own = push({step, node.origins}, block).order;
    own.insert(own.end(), order.begin(), order.end());
  }

  const Program& program_;
  const PlanOptions& options_;
  std::string spawns_on_host_;
  LaunchPlan& plan_;
  std::map<std::int64_t, CounterValue> counters_;
  std::vector<Access> order_;  // of the nodes that the steps being made are inside
  std::map<const Loop*, std::pair<Shared<Loop>, std::optional<Task>>> memory_nodes_;
  std::set<NodeId> fallen_;
  std::optional<BufferId> open_flag_;  // of the `while` whose body is being laid out
  std::size_t controls_ = 0;
};

}  // namespace

void lay_out_steps(const Program& program, const PlanOptions& options, const std::string& spawns_on_host,
                   LaunchPlan& plan) {
  Layout(program, options, spawns_on_host, plan).lay_out_all();
}

}  // namespace mudarun
