#include "script/rehearsal.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/scoped.h"
#include "base/text.h"
#include "lower/lower.h"
#include "script/declarations.h"
#include "script/doubts.h"
#include "script/ending_checks.h"
#include "script/file_uses.h"
#include "script/script.h"
#include "script/temp_uses.h"

namespace mudarun {
namespace {

// How much a rehearsal does in loops, in steps and in nodes lowered again, before it tries only their first and last
// passes; and before it tries only the first.
constexpr std::int64_t kRehearsalBudget = 5000;
constexpr std::int64_t kLastPassBudget = 4 * kRehearsalBudget;

bool has_node(const NodeSpecs& nodes, bool (*is_wanted)(NodeKind)) {
  bool found = false;
  for_each_node(nodes, [&](const NodeSpec& node) { found = found || is_wanted(node.kind); });
  return found;
}

bool changes_state(const NodeSpecs& nodes) {
  return has_node(nodes, [](NodeKind kind) { return kind >= NodeKind::Set; });
}

bool has_branches(const NodeSpecs& nodes) {
  return has_node(nodes, [](NodeKind kind) { return kind == NodeKind::If; });
}

Expr number_at(Number number, Location where) { return {Expr::Kind::Number, 1, where, {}, {}, number}; }

class Rehearsal final : public Script {
 public:
  Rehearsal(Definitions& given, const FileScope& initial, Errors& errors)
      : Script(given, initial),
        errors_(errors),
        doubts_(given, initial, mutable_scope()),
        files_(std::make_shared<FileUses>(given.document)) {}

  Foresight run(std::span<const Expr> prints) {
    walk(definitions().document.script);
    const EndingChecks ending{definitions(), scope(), doubts_, *files_, errors_};
    seen_.final_saves = ending.saves();
    for (const Expr& formula : prints) ending.print(formula);
    for (const ExpectationSpec& expectation : definitions().document.expectations) ending.expectation(expectation);
    if (errors_.empty()) std::ranges::for_each(possible_errors_.all(), warn_of_possible);
    if (errors_.empty() && has_seen_all_) temps_.warn();
    seen_.programs.merge(lowered_);
    if (definitions().user_kernels.has_outdated_a_module()) seen_.programs.clear();
    seen_.files = files_;
    return std::move(seen_);
  }

 private:
  struct OverBudget {};
  // The pass that run_one_pass is about to make.
  struct OnlyPass {
    bool is_blind = false;
    std::optional<std::int64_t> counter{};
  };
  // What is known of a graph, or of a node of the script.
  struct Notes {
    bool faulty = false;
    bool uses_files = false;
  };

  void spend(std::int64_t effort) { spent_ += in_loop_ ? effort : 0; }

  // Where the errors of the step in hand go. After a guess, those of a step that may never run are only warnings: its
  // condition may rule out the very value that was guessed.
  Errors& errors_here() { return may_not_run_ && has_guessed_ ? possible_errors_ : errors_; }
  bool surely(const std::function<void()>& work) { return doubts_.attempt(errors_here(), work); }

  void step(const NodeSpec& node) override {
    const auto* repeat = std::get_if<spec::Repeat>(&node.what);
    if (const auto* change = std::get_if<spec::Set>(&node.what)) {
      for (const Binding& binding : change->params) follow_set(binding);
    } else if (const auto* lifetime = std::get_if<spec::Lifetime>(&node.what)) {
      follow_lifetime(node, *lifetime);
    } else if (node.kind == NodeKind::Swap) {
      surely([&] { Script::step(node); });
    } else if (repeat != nullptr && doubts_.is_unknown(repeat->count)) {
      has_guessed_ = true;
      if (is_range(repeat->count, scope()) || surely([&] { known_number(repeat->count, "a count"); }))
        blindly([&] { errors_here().attempt([&] { run_one_pass(node, *repeat, std::nullopt); }); });
      skip_passes(repeat->body, [&] { run_one_pass(node, *repeat, std::nullopt); });
    } else if (!errors_here().attempt([&] { Script::step(node); })) {
      for (const NodeSpecs* body : node.bodies()) skip_passes(*body);
    }
    if (node.kind >= NodeKind::Set || repeat != nullptr) snapshot_.reset();
    has_guessed_ = has_guessed_ || !doubts_.empty();
  }

  void follow_set(const Binding& binding) {
    const bool unknown = doubts_.is_unknown(binding.value);
    bool failed = false;
    try {
      set(unknown ? Binding{binding.name, stand_in_for(binding)} : binding);
    } catch (const Error& error) {
      // A param that is derived from this one may also be derived from one in doubt.
      const bool is_own = error.where().line() == binding.name.where.line();
      if ((!unknown && (is_own || doubts_.empty())) || id_of(error.where()) == id_of(binding.name.where))
        errors_here().add(error);
      failed = true;
    }
    doubts_.mark_param(binding.name.value, unknown || failed);
  }

  // A value of the type that the run will give the param.
  Expr stand_in_for(const Binding& binding) {
    const Param param = scope().params[scope().param_ids.at(binding.name.value)];
    if (param.text || param.literal || binding.value.kind == Expr::Kind::List) return binding.value;
    Number number = param.number;
    if (surely([&] { known_number(binding.value, "a param"); })) {
      const Type type = with_lowering([&](Lowering& lowering) { return lowering.evaluate(binding.value).type(); });
      const Number one = Number::of(Scalar::of(true).to(part_type(type))).weakened();
      if (one.kind != number.kind) number = one;
    }
    return number_at(number, binding.value.where);
  }

  void follow_lifetime(const NodeSpec& node, const spec::Lifetime& change) {
    const bool reshapes = node.kind == NodeKind::Clear || (node.kind != NodeKind::Reserve && change.shape);
    const bool unknown = change.shape && doubts_.is_unknown(*change.shape);
    spec::Lifetime settled = change;
    if (unknown) {
      Expr& shape = settled.shape.value();
      for (Expr& extent : shape.kind == Expr::Kind::List ? std::span(shape.args) : std::span(&shape, 1)) {
        if (!doubts_.is_unknown(extent)) continue;
        surely([&] { known_number(extent, "an extent"); });
        extent = number_at(Number::weak_integer(1), extent.where);
      }
    }
    if (reshapes && unknown) doubts_.mark_shape(change.buffer.value, true);
    const NodeSpec with_stand_ins{node.kind, node.where, node.name, std::move(settled)};
    const bool done = surely([&] { Script::step(with_stand_ins); });
    if (reshapes) doubts_.mark_shape(change.buffer.value, unknown || !done);
  }

  // For steps that the run may take, but that the rehearsal does not.
  void skip_passes(const NodeSpecs& body) {
    doubt_changes(body);
    files_->allow_all_saves();
  }

  void doubt_changes(const NodeSpecs& steps) {
    doubts_.mark_changes(steps);
    has_guessed_ = has_guessed_ || changes_state(steps);
  }

  // Skips the further passes of a loop, but calls `pass` with all that the loop changes in doubt, so that it takes the
  // branches that no pass has taken so far.
  void skip_passes(const NodeSpecs& body, const std::function<void()>& pass) {
    skip_passes(body);
    if (!errors_.empty() || only_unseen_ || spent_ >= kLastPassBudget || !has_branches(body)) return;
    const Scoped unseen(only_unseen_, true);
    blindly([&] { errors_here().attempt(pass); });
    doubt_changes(body);
  }

  // For steps that run as often as buffers say: perhaps never.
  void blindly(const std::function<void()>& run) {
    const Scoped doubt(may_not_run_, true);
    const Scoped freed(mutable_scope().freed, scope().freed);
    run();
  }

  void on_step(const NodeSpec& /*node*/) override { spend(1); }

  void on_pass(const NodeSpec& loop, std::int64_t pass) override {
    if (pass > 0 && spent_ > kRehearsalBudget) throw OverBudget{};
    const auto* repeat = std::get_if<spec::Repeat>(&loop.what);
    if (repeat == nullptr || !repeat->counter) return;
    snapshot_.reset();
    const std::string& counter = repeat->counter.value().value;
    const OnlyPass only = std::exchange(only_pass_, {});
    doubts_.mark_param(counter, only.is_blind);
    if (only.counter)
      mutable_scope().params[scope().param_ids.at(counter)].number = Number::weak_integer(*only.counter);
  }

  // With the counter at this value, or else in doubt.
  void run_one_pass(const NodeSpec& node, const spec::Repeat& repeat, std::optional<std::int64_t> counter) {
    if (repeat.counter && !repeat.body.empty()) only_pass_ = {!counter, counter};
    Script::run_repeat(node, repeat, 1);
  }

  void run_repeat(const NodeSpec& node, const spec::Repeat& repeat, std::int64_t count) override {
    const Scoped looping(in_loop_, true);
    const bool varies = repeat.counter || changes_state(repeat.body);
    const Counting values = with_lowering([&](Lowering& lowering) { return read_counting(lowering, repeat.count); });
    try {
      Script::run_repeat(node, repeat, varies ? count : std::min<std::int64_t>(count, 1));
    } catch (const OverBudget&) {
      const bool stays_guessed = std::exchange(has_guessed_, true) || changes_state(repeat.body);
      skip_passes(repeat.body, [&] { run_one_pass(node, repeat, std::nullopt); });
      // The last pass is sure to run, and settles what the loop leaves.
      if (spent_ < kLastPassBudget) run_one_pass(node, repeat, values.at(count - 1));
      has_guessed_ = stays_guessed;
      if (repeat.counter) mutable_scope().param_ids.erase(repeat.counter->value);
    }
  }

  void run_while(const NodeSpec& node, const spec::While& loop) override {
    const Scoped looping(in_loop_, true);
    const bool until = node.kind == NodeKind::Until;
    std::optional<std::int64_t> most = loop.most ? std::nullopt : std::optional(kDefaultPasses);
    if (loop.most && !doubts_.is_unknown(*loop.most))
      most = with_lowering([&](Lowering& lowering) { return lowering.count(*loop.most, "'max'"); });
    for (std::int64_t pass = 0;; ++pass) {
      if (!until || pass > 0) {
        const std::optional<bool> holds = truth_of(loop.condition);
        if (holds == until) return;
        if (!holds.has_value() && pass == 0) blindly([&] { walk(loop.body); });
        if (!holds.has_value() || (pass > 0 && (spent_ > kRehearsalBudget || !changes_state(loop.body)))) break;
      }
      if (pass == most && !may_not_run_ && changes_state(loop.body)) {
        throw Error(Status::RunFailed, node.where,
                    fmt::format("node {} failed: {}", quote(node.name), too_many_passes(pass)));
      }
      walk(loop.body);
    }
    if (changes_state(loop.body)) skip_passes(loop.body, [&] { walk(loop.body); });
  }

  void run_if(const spec::If& branch) override {
    if (const std::optional<bool> holds = truth_of(branch.condition))
      return walk(*holds ? branch.then : branch.otherwise);
    for (const NodeSpecs* steps : {&branch.then, &branch.otherwise}) {
      blindly([&] { walk(*steps); });
      doubt_changes(*steps);
    }
  }

  // Nothing if only the run can tell.
  std::optional<bool> truth_of(const Expr& condition) {
    std::optional<Number> holds;
    if (!surely([&] { holds = known_number(condition, "a condition"); })) return std::nullopt;
    if (holds && !doubts_.is_unknown(condition)) return holds.value().truth();
    // One side may settle it, as in `verbose and step % 100 == 0`.
    if (condition.kind != Expr::Kind::Operator || (condition.name != "and" && condition.name != "or"))
      return std::nullopt;
    const bool settling = condition.name == "or";
    const auto settles = [&](const Expr& side) { return truth_of(side) == settling; };
    return std::ranges::any_of(condition.args, settles) ? std::optional(settling) : std::nullopt;
  }

  void follow(const void* key, const std::string& name, std::span<const NodeSpec> nodes, bool launches) {
    if (only_unseen_ && notes_.contains(key)) return;
    Notes& notes = notes_[key];
    const Lowered::Make make = [&all = definitions(), name, nodes](const FileScope& at) {
      Program program = lower(all, at, name, nodes);
      check_save_formats(program);
      return program;
    };
    const auto [known, fresh] = lowered_.try_emplace(key, make);
    Lowered& lowered = known->second;
    // The run will ask for the first of the programs, so that one is set aside.
    if (!fresh && !notes.faulty && !seen_.programs.contains(key) && !lowered.fits(scope()))
      seen_.programs.emplace(key, std::exchange(lowered, Lowered(make)));
    bool is_new = false;
    // What is wrong with it is known, and any other fault may follow from the same mistake.
    if (notes.faulty && !errors_.empty()) return;
    notes.faulty = !surely([&] { is_new = lowered.follow(scope()).lowered; });
    if (notes.faulty) {
      lowered.forget();
      spend(std::ssize(nodes));
      has_seen_all_ = false;
      return files_->allow_all_saves();
    }
    const Program& program = lowered.program();
    if (is_new) {
      const std::int64_t count = inspect(program, launches, notes);
      if (!fresh) spend(count);
    }
    // A param or a shape that is in doubt may pick another branch, or give a loop other passes.
    const bool shaky = doubts_.shape(program.symbols);
    if (launches && shaky) files_->allow_all_saves();
    if (!launches || !notes.uses_files) return;
    const auto is_plain = [](const NodeSpec& node) { return node.bodies().empty() && node.kind != NodeKind::Call; };
    const bool sure = !may_not_run_ && (!shaky || std::ranges::all_of(nodes, is_plain));
    spend(files_->add(program, sure, doubts_));
  }

  // Gives the number of nodes.
  std::int64_t inspect(const Program& program, bool launches, Notes& notes) {
    const bool shaky = doubts_.shape(program.symbols);
    if (errors_.empty()) temps_.add(program);
    std::int64_t count = 0;
    for (const Program::Entry& entry : program.graphs) {
      for_each_node_in(entry.graph, [&](const Node& node) {
        ++count;
        for (const Task& task : node.tasks()) {
          const auto* io = std::get_if<HostIo>(&task);
          notes.uses_files = notes.uses_files || (io != nullptr && io->uses_file());
          const auto* call = std::get_if<UserCall>(&task);
          if (call == nullptr || shaky) continue;
          if (call->module->is_cuda && !runs_on_host(task) && !seen_.first_cuda_node)
            seen_.first_cuda_node = *node.origins.front();
          if (launches && !may_not_run_) note_launch(*call, node);
        }
      });
    }
    return count;
  }

  void note_launch(const UserCall& call, const Node& node) {
    if (call.entry->kind != EntryKind::Kernel) return;
    const std::int64_t resident_blocks = call.cooperative ? volume(call.geometry.grid) : 0;
    if (launches_.emplace(call.entry, volume(call.geometry.block), call.shared_bytes, call.cluster, resident_blocks)
            .second)
      seen_.kernel_launches.push_back({call, node.origins});
  }

  const GraphSpec* graph_used_by(const NodeSpec& node) {
    const Text* name = node.graph_used();
    return name != nullptr ? definitions().callables.graph(name->value) : nullptr;
  }

  void note_state(const GraphSpec& graph, const std::shared_ptr<const FileScope>& at) {
    if (!seen_.first_scopes.emplace(&graph, at).second) return;
    for_each_node(graph.nodes, [&](const NodeSpec& node) {
      if (const GraphSpec* used = graph_used_by(node)) note_state(*used, at);
    });
  }

  void note_state(const NodeSpec& node) {
    const GraphSpec* graph = graph_used_by(node);
    if (graph == nullptr || seen_.first_scopes.contains(graph)) return;
    if (!snapshot_) snapshot_ = std::make_shared<FileScope>(scope());
    note_state(*graph, snapshot_);
  }

  void on_graph(const NodeSpec& node, const GraphSpec& graph) override {
    if (node.kind != NodeKind::Launch && node.kind != NodeKind::Build) return;
    note_state(node);
    follow(&graph, graph.name.value, graph.nodes, node.kind == NodeKind::Launch);
  }

  void on_node(const NodeSpec& node) override {
    note_state(node);
    follow(&node, node.name, {&node, 1}, true);
  }

  // Only for the bounds of a range whose counter is in doubt.
  Number fetch(const Expr& /*formula*/) override { return Number::weak_integer(1); }
  void on_swap(BufferId /*first*/, BufferId /*second*/) override {}

  void on_lifetime(const NodeSpec& node, BufferId id, const Shape& old, const Shape& /*wanted*/) override {
    if (node.kind != NodeKind::Resize) return;
    lower_formulas(definitions(), scope(), {"", NodeKind::Compute, node.where}, [&](Lowering& lowering) {
      lower_resize(lowering, std::get<spec::Lifetime>(node.what), id, old, std::nullopt);
    });
  }

  Errors& errors_;
  Errors possible_errors_{SIZE_MAX};
  Doubts doubts_;
  std::shared_ptr<FileUses> files_;
  TempUses temps_;
  Foresight seen_;
  std::map<const void*, Lowered> lowered_;
  std::map<const void*, Notes> notes_;
  std::shared_ptr<const FileScope> snapshot_;  // of the scope, for as long as that stays the same
  std::set<std::tuple<const ModuleEntry*, std::int64_t, std::int64_t, std::optional<Dim3>, std::int64_t>> launches_;
  OnlyPass only_pass_;
  std::int64_t spent_ = 0;
  bool in_loop_ = false;
  bool may_not_run_ = false;
  bool has_guessed_ = false;  // at a param, a shape, a counter, or whether a buffer has memory
  bool only_unseen_ = false;  // graphs and nodes that have been followed before are passed over
  bool has_seen_all_ = true;  // of the programs that the run may launch
};

}  // namespace

Foresight rehearse(Definitions& definitions, const FileScope& initial, std::span<const Expr> prints, Errors& errors) {
  return Rehearsal(definitions, initial, errors).run(prints);
}

}  // namespace mudarun
