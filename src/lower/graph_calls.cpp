#include "lower/graph_calls.h"

#include <algorithm>

#include "base/complex.h"
#include "base/limits.h"
#include "base/text.h"
#include "lower/assign.h"
#include "lower/callables.h"
#include "lower/complex.h"
#include "lower/functions/table.h"
#include "lower/lists.h"
#include "lower/place.h"
#include "lower/varying.h"

namespace mudarun {
namespace {

// Calls that share a buffer cannot overlap. So each takes new ones, until those of one name reach either of these.
constexpr std::int64_t kMostCopies = 64;
constexpr std::int64_t kMostPooledBytes = std::int64_t{16} << 20U;

// Lowering, planning and drawing recurse this deep.
constexpr int kDeepestRecursiveNesting = 512;

void check_recursion(Frame& frame) {
  Frame* first = nullptr;
  int depth = 0;
  for (Frame* open = frame.caller; open != nullptr; open = open->caller) {
    if (&open->callee != &frame.callee) continue;
    first = open;
    ++depth;
  }
  if (depth > limits::kRecursion) {
    fail(frame.call,
         "{} calls itself past the limit of {} deep; an 'if' of params, counters or sizes must end the recursion",
         quote(frame.callee.value), limits::kRecursion);
  }
  if (first != nullptr && ++first->later_calls > limits::kCalls)
    fail(frame.call, "the calls of itself that one call of {} leads to pass the limit of 10,000",
         quote(frame.callee.value));
}

Value as_copy(Value value) {
  if (value.parts) return complex_value(as_copy(real_part(value)), as_copy(imaginary_part(value)));
  value.selection.reset();
  return value.items ? map_items(value, as_copy) : value;
}

// A function that has nothing to do, such as a cast to the same type, hands its argument on as it is. So it is the
// spelling that decides whether the graph gets a view.
bool is_written_as_view(const Lowering& lowering, const Expr& formula) {
  const auto is_view = [&](const Expr& part) { return is_written_as_view(lowering, part); };
  if (formula.kind == Expr::Kind::Subscript || formula.kind == Expr::Kind::Keyword)
    return is_view(formula.args.front());
  if (formula.kind == Expr::Kind::List) return std::ranges::all_of(formula.args, is_view);
  if (!is_call(formula)) return formula.kind == Expr::Kind::Name;
  const Callee callee = callee_of(formula, [&](const std::string& name) { return lowering.is_own_name(name); });
  // A function of the file may return a slice of its argument.
  if (lowering.scope.callables->function(callee.name, formula.where) != nullptr) return true;
  return traits_of(callee.name).gives_view && !callee.arguments.empty() && is_view(*callee.arguments.front());
}

Argument argument_of(Lowering& lowering, const Expr& formula) {
  Argument argument = evaluate_argument(lowering, formula);
  Value* value = std::get_if<Value>(&argument);
  if (value != nullptr && !is_written_as_view(lowering, formula)) *value = as_copy(*value);
  return argument;
}

}  // namespace

class GraphCalls::OpenCall {
 public:
  OpenCall(GraphCalls& calls, const GraphSpec& graph, Location where)
      : calls_(calls), lowering_(calls.lowering_), graph_(graph), frame_{graph.name, where, lowering_.frame} {
    check_recursion(frame_);
  }

  // `written` has the argument for each parameter, or null for its default.
  void run(const NodeSpec* node, const std::vector<const Expr*>& written, const std::function<void()>& lower_body) {
    const std::size_t first_scratch = lowering_.buffers().size();
    std::map<std::size_t, Argument> given;
    for (std::size_t at = 0; at < written.size(); ++at) {
      const Scoped may_vary(lowering_.takes_varying, true);
      if (written[at] != nullptr) given.emplace(at, argument_of(lowering_, *written[at]));
    }
    place_ = place_of(given);
    in_frame(lowering_, frame_, [&] {
      for (std::size_t at = 0; at < written.size(); ++at) {
        const Signature::Parameter& parameter = graph_.signature.value().parameters[at];
        bind(parameter.name, given.contains(at) ? given.at(at) : argument_of(lowering_, parameter.fallback.value()));
      }
      if (node != nullptr && !lowering_.tasks.empty()) settle_place(*node, lowering_, first_scratch);
      for (const OwnBufferSpec& buffer : graph_.buffers) declare(buffer);
      lower_body();
    });
    for (const auto& [pool, id] : taken_) pool->idle.push_back(id);
  }

 private:
  // The host, if the arguments read buffers and all of those are there.
  Place place_of(const std::map<std::size_t, Argument>& arguments) const {
    bool on_host = false;
    for (const auto& [at, argument] : arguments) {
      const Value* value = std::get_if<Value>(&argument);
      for (const BufferId id : value != nullptr ? value->reads : std::vector<BufferId>{}) {
        const Buffer& buffer = lowering_.buffers()[id];
        if (buffer.declared() && buffer.place == Place::Device) return Place::Device;
        on_host = on_host || buffer.declared();
      }
    }
    return on_host ? Place::Host : Place::Device;
  }

  bool is_view(const Value& value) const {
    return value.selection && lowering_.buffers()[value.selection->buffer].declared();
  }

  // A formula of buffers has the value that it has at the call, whatever the graph then writes.
  Value settled(const Text& name, const Value& value) {
    if (value.items) return map_items(value, [&](const Value& item) { return settled(name, item); });
    const auto is_constant = [&](BufferId id) { return lowering_.buffers()[id].contents != nullptr; };
    if (is_view(value) || std::ranges::all_of(value.reads, is_constant)) return value;
    require_fixed(value);
    Value copy = take_buffer({&name, value.type(), value.shape, place_, lowering_.reads_split(value)});
    assign(lowering_, copy, value);
    return copy;
  }

  void bind(const Text& name, const Argument& argument) {
    if (const Expr* word = std::get_if<Expr>(&argument)) {
      frame_.words.emplace(name.value, *word);
      return;
    }
    const auto& value = std::get<Value>(argument);
    if (!is_view(value)) frame_.read_only.insert(name.value);
    frame_.values.emplace(name.value, settled(name, value));
  }

  void declare(const OwnBufferSpec& spec) {
    Type type = Type::F32;
    Shape shape;
    bool split = false;
    if (spec.like) {
      const Value model = lowering_.outline(*spec.like);
      type = model.type();
      shape = model.shape;
      split = lowering_.reads_split(model);
    }
    if (spec.shape) shape = lowering_.extents(*spec.shape, "an extent");
    frame_.values.emplace(spec.name.value, take_buffer({&spec.name, spec.type.value_or(type), shape,
                                                        spec.place.value_or(place_), spec.split.value_or(split)}));
  }

  Value take_buffer(const Layout& layout) {
    const auto& [name, type, shape, place, split] = layout;
    Buffer buffer = stored_form({graph_.name.value + "." + name->value, type, shape, place, Buffer::Role::Temp});
    buffer.per_call = true;
    buffer.split = split;
    Pool& pool = calls_.pools_[layout];
    if (pool.idle.empty() || (pool.made < kMostCopies && buffer.bytes() < kMostPooledBytes / pool.made)) {
      if (const std::int64_t number = ++calls_.named_[name]; number > 1) buffer.name += fmt::format("#{}", number);
      ++pool.made;
      pool.idle.push_front(lowering_.symbols.buffers.add(std::move(buffer)));
    }
    taken_.emplace_back(&pool, pool.idle.front());
    pool.idle.pop_front();
    return buffer_value(taken_.back().second, lowering_.buffers());
  }

  GraphCalls& calls_;
  Lowering& lowering_;
  const GraphSpec& graph_;
  Frame frame_;
  Place place_ = Place::Device;
  std::vector<std::pair<Pool*, BufferId>> taken_;
};

void GraphCalls::call(const NodeSpec& node, const LowerBody& lower_body) {
  const auto& call = std::get<spec::Call>(node.what);
  const Text name = graph_meant(lowering_, call.graph);
  const GraphSpec* graph = lowering_.scope.callables->graph(name.value);
  if (graph == nullptr) return apply_function(node, lower_body);
  OpenCall(*this, *graph, call.graph.where).run(&node, match_arguments(*graph, call), [&] {
    lower_body(graph->nodes);
  });
}

// A graph that takes an operator calls it as `apply(x, out)`. If a function is passed, that means out = apply(x).
void GraphCalls::apply_function(const NodeSpec& node, const LowerBody& lower_body) {
  Expr call = std::get<spec::Call>(node.what).call;
  if (call.args.empty() || call.args.back().kind == Expr::Kind::Keyword)
    fail(call.where, "{} stands for a function, so the last argument must be the view for its result",
         quote(call.name));
  const std::size_t first_scratch = lowering_.buffers().size();
  const Value target = lowering_.view(call.args.back());
  assigns_local(lowering_, call.args.back().base(), true);
  call.args.pop_back();
  assign(lowering_, target, evaluate_for(lowering_, call, target));
  settle_place(node, lowering_, first_scratch);
  lower_body({});
}

void GraphCalls::launch(const std::string& name, std::span<const NodeSpec> nodes, const LowerBody& lower_body) {
  // The graphs of one program may run at the same time, so they share no buffers.
  pools_.clear();
  const GraphSpec* graph = lowering_.scope.callables->graph(name);
  if (graph == nullptr || graph->nodes.data() != nodes.data()) return lower_body(nodes);
  OpenCall(*this, *graph, {}).run(nullptr, {}, [&] { lower_body(nodes); });
}

Nesting Nesting::inside(const NodeSpec& node) const {
  if (depth == kDeepestRecursiveNesting)
    fail(node.where, "with recursion, loops, groups and calls may nest at most {} deep", kDeepestRecursiveNesting);
  if (conditional != nullptr && std::holds_alternative<spec::Event>(node.what)) refuse_event(node, *conditional);
  const bool branches = node.kind == NodeKind::While || node.kind == NodeKind::Until || node.kind == NodeKind::If;
  return {depth + 1, branches ? &node : conditional};
}

void refuse_too_many_nodes(const NodeSpec& node) {
  fail(node.where, "with its calls expanded this graph has more than the limit of 1,000,000 nodes");
}

void refuse_event(const NodeSpec& event, const NodeSpec& conditional) {
  fail(event.where, "'{}' cannot stand inside the '{}' on line {}", name_of(event.kind), name_of(conditional.kind),
       conditional.where.line());
}

Text graph_meant(const Lowering& lowering, const Text& name) {
  const Expr* word = find_word(lowering, name.value);
  if (word != nullptr && (word->kind == Expr::Kind::Name || word->kind == Expr::Kind::Attribute))
    return {word->name, name.where};
  if (lowering.scope.callables->graph(name.value) == nullptr && lowering.is_own_name(name.value))
    fail(name.where, "{} is not the name of a graph", quote(name.value));
  return name;
}

}  // namespace mudarun
