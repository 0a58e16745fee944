#include "run/session.h"

#include <utility>

#include "backend/host_task.h"
#include "base/text.h"
#include "graph/lower.h"
#include "graph/text_template.h"

namespace mudarun {
namespace {

constexpr StreamId kDefaultStream{0};

std::map<std::string, StreamId> streams_of(const Document& document) {
  std::map<std::string, StreamId> streams = {{"", kDefaultStream}};
  for_each_node(document.script, [&](const NodeSpec& node) {
    if (const auto* step = std::get_if<spec::GraphStep>(&node.what))
      streams.emplace(step->stream, StreamId{streams.size()});
  });
  return streams;
}

}  // namespace

Session::Session(Model& model, Backend& backend, Mode mode, Console::Options output)
    : Script(model.environment(), model.declarations().state),
      model_(model),
      backend_(backend),
      mode_(mode),
      streams_(streams_of(model.document())),
      console_(std::move(output), model.document().folder),
      storage_(backend, state(), model.document()),
      order_(backend, streams_.size()) {
  if (const std::optional<Origin>& node = model.first_cuda_node(); node && backend.kind() == "cpu") {
    throw Error(
        Status::NeedsGpu, node->where,
        fmt::format("node {} is CUDA code, which needs a GPU to run; 'check', 'plan' and 'dot' work without one",
                    quote(node->name)));
  }
  for_each_node(model.document().script, [&](const NodeSpec& node) {
    updatable_ = updatable_ || node.kind >= NodeKind::Set || node.kind == NodeKind::Swap;
    queries_ = queries_ || node.kind == NodeKind::Query;
  });
  for (const auto& [id, file] : model.declarations().files) {
    std::byte* to = storage_.address(id);
    located(model.document().buffers[static_cast<std::size_t>(id) - kTokens].name.where, [&, &file = file] {
      file->read([&](std::span<const std::byte> bytes) {
        backend_.copy(std::exchange(to, to + bytes.size()), bytes.data(), std::ssize(bytes));
      });
    });
  }
  run_once({&model.document().sources.front(), 0},
           [&](Context& context, Launcher&) { lower_inits(model.document(), context); });
}

Session::~Session() {
  try {
    backend_.finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failure that has not been reported by now follows from
                            // one that has
  }
}

void Session::run() {
  try {
    walk(model_.document().script);
  } catch (const Error&) {
    loop_watch_.reset();
    // A launch that was still under way may have failed first.
    finish();
    throw;
  }
  finish();
}

void Session::finish() {
  order_.finish();
  backend_.failures().rethrow(environment().registry);
}

void Session::on_step(const NodeSpec& /*node*/) {
  if (backend_.failures().word.is_set()) finish();
}

void Session::watch_loop(const NodeSpec& loop, std::int64_t passes, const std::function<void()>& run) {
  if (!Progress::can_show()) return run();
  loop_watch_.emplace(loop, passes, backend_, streams_.size());
  run();
  loop_watch_.reset();
}

void Session::run_repeat(const NodeSpec& node, const spec::Repeat& repeat, std::int64_t count) {
  watch_loop(node, count, [&] { Script::run_repeat(node, repeat, count); });
}

void Session::run_while(const NodeSpec& node, const spec::While& loop) {
  watch_loop(node, 0, [&] { Script::run_while(node, loop); });
}

void Session::on_pass(const NodeSpec& loop, std::int64_t pass) {
  if (loop_watch_) loop_watch_->on_pass(loop, pass);
}

// Watching a launch means waiting for it, which other streams and `query` could tell.
void Session::launch_watched(Launcher& launcher, StreamId stream) {
  if (!Progress::can_show() || streams_.size() > 1 || queries_) return order_.launch(launcher, stream);
  order_.prepare(launcher);
  const std::unique_ptr<Progress> progress = watch_launch(*launcher.bound());
  order_.launch(launcher, stream);
  if (progress) order_.end_of(launcher)->wait();
}

Launcher& Session::launcher(const GraphSpec& graph, Mode mode) {
  std::unique_ptr<Launcher>& known = launchers_[{&graph, mode}];
  if (!known) {
    const auto make = [this, &graph](const State& at) {
      return lower(environment(), at, graph.name.value, graph.nodes);
    };
    known = std::make_unique<Launcher>(runtime(), make, plan_options(mode), &counts_[&graph]);
  }
  return *known;
}

void Session::on_graph(const NodeSpec& node, const GraphSpec& graph) {
  const auto& step = std::get<spec::GraphStep>(node.what);
  Launcher*& last = last_launched_[&graph];
  if (node.kind == NodeKind::Build) return order_.prepare(launcher(graph, mode_));
  if (node.kind == NodeKind::Launch) {
    last = &launcher(graph, step.mode.value_or(mode_));
    return launch_watched(*last, streams_.at(step.stream));
  }
  const std::shared_ptr<const Marker> end = last != nullptr ? order_.end_of(*last) : nullptr;
  if (node.kind == NodeKind::Query)
    return say(node, fmt::format("{}: {}", graph.name.value, end && !end->reached() ? "running" : "finished"));
  if (end) end->wait();
}

// As a node, so that the line keeps its place among prints that are still queued.
void Session::say(const NodeSpec& node, const std::string& line) {
  std::unique_ptr<Launcher>& known = sayings_[line];
  if (!known) {
    const auto make = [&node, line](const State& at) {
      Program program{{at.buffers}, {{node.name, {}}}};
      program.graphs[0].graph.nodes.push_back(
          {{Shared(Origin{node.name, node.kind, node.where})}, Work{{HostIo{HostIo::Kind::Print, {{{line}}}}}}});
      return program;
    };
    known = std::make_unique<Launcher>(runtime(), make, plan_options(Mode::Stream));
  }
  order_.launch(*known, kDefaultStream);
}

void Session::on_node(const NodeSpec& node) {
  std::unique_ptr<Launcher>& known = launchers_[{&node, mode_}];
  if (!known) {
    const bool is_graph = node.kind == NodeKind::Call || node.kind == NodeKind::Spawn;
    const auto make = [this, &node](const State& at) {
      Program program = lower(environment(), at, node.name, {&node, 1});
      program.keeps_temps = true;
      return program;
    };
    known = std::make_unique<Launcher>(runtime(), make, plan_options(is_graph ? mode_ : Mode::Stream));
  }
  order_.launch(*known, kDefaultStream);
}

Number Session::fetch(const Expr& formula) {
  Probe& probe = probes_[&formula];
  if (!probe.launcher) {
    const auto make = [this, &formula, &probe](const State& at) {
      return lower_formulas(environment(), at,
                            {fmt::format("formula@{}", formula.where.line()), NodeKind::Compute, formula.where},
                            [&](Context& context) {
                              probe.result = context.materialize(context.evaluate(formula)).reads.front();
                              context.resources.buffers[probe.result].place = Place::Host;
                            });
    };
    probe.launcher = std::make_unique<Launcher>(runtime(), make, plan_options(Mode::Stream));
  }
  order_.launch(*probe.launcher, kDefaultStream);
  order_.end_of(*probe.launcher)->wait();
  if (backend_.failures().word.is_set()) finish();
  const BoundPlan& bound = *probe.launcher->bound();
  return Number::of(
      Scalar::read(bound.plan->buffers[probe.result].type, bound.addresses[static_cast<std::size_t>(probe.result)]));
}

void Session::on_swap(BufferId first, BufferId second) {
  order_.join();
  storage_.swap(first, second);
}

void Session::move_to(BufferId id, std::int64_t capacity, std::int64_t kept, Location where) {
  if (capacity == storage_.capacity(id)) return;
  finish();
  const Memory old = storage_.replace(id, capacity, where);
  if (old) backend_.copy(storage_.address(id), old.get(), kept * size_bytes(state().buffers[id].type));
}

void Session::resize(const NodeSpec& node, BufferId id, const Shape& old) {
  const Buffer& buffer = state().buffers[id];
  if (buffer.shape == old) return;
  finish();
  const std::int64_t capacity = std::max(storage_.capacity(id), count_of(buffer.shape));
  // While only the first extent changes, every element keeps its place in memory.
  const bool in_place = std::equal(old.begin() + 1, old.end(), buffer.shape.begin() + 1);
  if (in_place) move_to(id, capacity, count_of(old), node.where);
  storage_.address(id);
  const Memory earlier = in_place ? nullptr : storage_.replace(id, capacity, node.where);
  run_once(node.where, [&](Context& context, Launcher& launcher) {
    std::optional<BufferId> source;
    if (earlier) {
      source = context.scratch(buffer.type, old);
      context.resources.buffers[*source].place = buffer.place;
      launcher.lend(*source, earlier);
    }
    lower_resize(context, std::get<spec::Lifetime>(node.what), id, old, source);
  });
}

void Session::on_lifetime(const NodeSpec& node, BufferId id, const Shape& old, const Shape& wanted) {
  switch (node.kind) {
    case NodeKind::Resize: return resize(node, id, old);
    case NodeKind::Reserve:
      return move_to(id, std::max(storage_.capacity(id), count_of(wanted)), count_of(old), node.where);
    case NodeKind::Shrink: return move_to(id, count_of(old), count_of(old), node.where);
    case NodeKind::Clear: return order_.join();
    default:
      finish();
      storage_.release(id);
      if (node.kind == NodeKind::Alloc) storage_.replace(id, count_of(wanted), node.where);
  }
}

std::unique_ptr<Launcher> Session::run_once(Location where, const Formulas& make) {
  std::unique_ptr<Launcher> once;
  const auto lower_them = [&](const State& at) {
    return lower_formulas(environment(), at, {fmt::format("formula@{}", where.line()), NodeKind::Compute, where},
                          [&](Context& context) { make(context, *once); });
  };
  once = std::make_unique<Launcher>(runtime(), lower_them, PlanOptions{Mode::Stream, state().machine});
  finish();
  once->prepare();
  once->launch(kDefaultStream);
  finish();
  return once;
}

std::vector<Array> Session::evaluate(Location where, const MakeValues& make) {
  std::vector<BufferId> results;
  const std::unique_ptr<Launcher> once = run_once(where, [&](Context& context, Launcher&) {
    for (const Value& value : make(context)) results.push_back(context.materialize(value).reads.front());
  });
  std::vector<Array> arrays;
  arrays.reserve(results.size());
  for (const BufferId id : results)
    arrays.push_back(read(once->bound()->addresses[static_cast<std::size_t>(id)], once->bound()->plan->buffers[id]));
  return arrays;
}

Array Session::read(const std::byte* address, const Buffer& buffer) {
  Array array(buffer.type, buffer.shape);
  backend_.copy(array->data, address, array->bytes());
  return array;
}

Array Session::read(BufferId id) { return read(storage_.address(id), state().buffers[id]); }

void Session::save_buffers() {
  for (const BufferSpec& spec : model_.document().buffers) {
    for (const PathSpec& path : spec.saves) {
      TextTemplate text;
      BufferId id{};
      const std::unique_ptr<Launcher> once = run_once(path.text.where, [&](Context& context, Launcher&) {
        id = context.find_buffer({spec.name.value, path.text.where});
        text = lower_template(context, path.text);
      });
      const std::string name =
          render(text, [&](BufferId value) { return bindings_of(*once->bound(), backend_.failures()).array(value); });
      const Buffer& buffer = state().buffers[id];
      const std::optional<Array> copy =
          backend_.kind() == "cpu" || buffer.place == Place::Host ? std::nullopt : std::optional(read(id));
      located(path.text.where, [&] {
        console_.write(path.from_command_line ? std::filesystem::path(name) : console_.options.out_dir / name,
                       copy ? **copy : ArrayRef{buffer.type, buffer.shape, storage_.address(id)});
      });
    }
  }
}

void Session::print_formulas() {
  for (const Expr& formula : model_.prints()) {
    TextTemplate text;
    const std::unique_ptr<Launcher> once = run_once(formula.where, [&](Context& context, Launcher&) {
      text = lower_template(context, {formula.where, {{"", formula}, {}}});
    });
    console_.print(
        render(text, [&](BufferId value) { return bindings_of(*once->bound(), backend_.failures()).array(value); }));
  }
}

std::vector<Verdict> Session::check_expectations() {
  const auto stored = [&](const std::string& path, Type type, const Shape& shape) {
    // A .npy or .png keeps its own type. Text is read as the value's floats, so that the digits written for them match.
    const std::string extension = lower_case(std::filesystem::path(path).extension().string());
    const bool stated = extension == ".bin" || (extension.ends_with("sv") && (is_float(type) || size_bytes(type) == 8));
    const std::unique_ptr<ArrayFile> file =
        open_array(console_.path_to_read(path), {stated ? std::optional(type) : std::nullopt, shape});
    Array array(file->type(), file->shape());
    file->read_into(array->data);
    return array;
  };
  std::vector<Verdict> verdicts;
  for (const ExpectationSpec& expectation : model_.document().expectations) {
    verdicts.push_back(check_expectation(
        expectation, [&](Location where, const MakeValues& make) { return evaluate(where, make); }, stored));
  }
  return verdicts;
}

}  // namespace mudarun
