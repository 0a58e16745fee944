#include "script/script.h"

#include "base/complex.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "lower/assign.h"
#include "lower/indexing.h"
#include "lower/lower.h"
#include "lower/lower_work.h"
#include "lower/names.h"
#include "script/declarations.h"

namespace mudarun {
namespace {

Expr literal(Number number, Location where) { return {Expr::Kind::Number, 1, where, {}, {}, number}; }

Value part_of(const Value& value, const Box& box) {
  std::vector<AxisMap> axes;
  Shape shape;
  for (const Range range : box) {
    axes.push_back({range.low, 1, static_cast<int>(shape.size())});
    shape.push_back(range.size());
  }
  return remap(value, axes, shape);
}

}  // namespace

std::optional<Number> Script::known_number(const Expr& formula, std::string_view what) {
  const Value value = with_lowering([&](Lowering& lowering) { return lowering.evaluate(formula); });
  if (count_of(value.shape) != 1) fail(formula.where, "{} needs a single value, not {}", what, describe(value));
  if (value.parts)
    fail(formula.where, "{} cannot be complex here; only a param that starts out complex can be set to such a value",
         what);
  return value.known ? std::optional(value.known->number) : std::nullopt;
}

Number Script::number(const Expr& formula, std::string_view what) {
  const std::optional<Number> known = known_number(formula, what);
  return (known ? *known : fetch(formula)).weakened();
}

std::int64_t Script::count(const Expr& formula, std::string_view what) {
  const Expr value = literal(number(formula, what), formula.where);
  return with_lowering([&](Lowering& lowering) { return lowering.count(value, what); });
}

Counting Script::counting(const Expr& formula) {
  if (!is_range(formula, scope_)) return {count(formula, "a count")};
  Expr range = formula;
  for (Expr& bound : range.args) {
    if (bound.kind != Expr::Kind::Keyword) bound = literal(number(bound, "a bound of a range"), bound.where);
  }
  return with_lowering([&](Lowering& lowering) { return read_counting(lowering, range); });
}

Shape Script::extents(const Expr& formula) {
  Expr values{Expr::Kind::List, 1, formula.where};
  for (const Expr& extent : formula.kind == Expr::Kind::List ? std::span(formula.args) : std::span(&formula, 1)) {
    values.args.push_back(literal(number(extent, "an extent"), extent.where));
  }
  return with_lowering([&](Lowering& lowering) { return lowering.extents(values, "an extent"); });
}

void Script::walk(const NodeSpecs& nodes) {
  for (const NodeSpec& node : nodes) {
    on_step(node);
    step(node);
  }
}

void Script::step(const NodeSpec& node) {
  match(
      node.what, [&](const spec::Group& group) { walk(group.body); },
      [&](const spec::Repeat& repeat) { run_repeat(node, repeat, counting(repeat.count).count); },
      [&](const spec::While& loop) { run_while(node, loop); }, [&](const spec::If& branch) { run_if(branch); },
      [&](const spec::Swap& each) { swap(node, each); },
      [&](const spec::GraphStep& each) { on_graph(node, definitions_.graph_named(each.graph)); },
      [&](const spec::Set& each) {
        for (const Binding& binding : each.params) set(binding);
      },
      [&](const spec::Lifetime& change) { change_lifetime(node, change); }, [&](const auto&) { on_node(node); });
}

// A counter is a param that changes with every pass, so the nodes that use it are updated, not built again.
void Script::run_repeat(const NodeSpec& node, const spec::Repeat& repeat, std::int64_t count) {
  const Counting values = is_range(repeat.count, scope_) ? counting(repeat.count) : Counting{count};
  std::optional<std::size_t> counter;
  if (repeat.counter) {
    const auto [slot, fresh] = counters_.emplace(&repeat, scope_.params.size());
    if (fresh) scope_.params.push_back({.name = repeat.counter->value, .settable = true});
    counter = scope_.param_ids[repeat.counter->value] = slot->second;
  }
  for (std::int64_t pass = 0; pass < count && !repeat.body.empty(); ++pass) {
    if (counter) scope_.params[*counter].number = Number::weak_integer(values.at(pass));
    on_pass(node, pass);
    walk(repeat.body);
  }
  if (repeat.counter) scope_.param_ids.erase(repeat.counter->value);
}

void Script::run_while(const NodeSpec& node, const spec::While& loop) {
  const std::int64_t most = loop.most ? count(*loop.most, "'max'") : kDefaultPasses;
  const bool until = node.kind == NodeKind::Until;
  for (std::int64_t pass = 0; (until && pass == 0) || number(loop.condition, "a condition").truth() != until; ++pass) {
    if (pass == most)
      throw Error(Status::RunFailed, node.where,
                  fmt::format("node {} failed: {}", quote(node.name), too_many_passes(most)));
    on_pass(node, pass);
    walk(loop.body);
  }
}

void Script::run_if(const spec::If& branch) {
  walk(number(branch.condition, "a condition").truth() ? branch.then : branch.otherwise);
}

void Script::set(const Binding& binding) {
  const std::vector<ParamSpec>& specs = definitions_.document.params;
  const std::size_t id = scope_.param_ids.at(binding.name.value);
  if (id >= specs.size())
    fail(binding.name.where, "{} is a counter, which 'set' cannot change", quote(binding.name.value));
  if (scope_.params[id].text) {
    const std::optional<std::string> text =
        with_lowering([&](Lowering& lowering) { return lowering.text(binding.value); });
    if (!text)
      fail(binding.value.where, "{} is a text; give it another text param, or a text in quotes within quotes",
           quote(binding.name.value));
    scope_.params[id].text = text;
  } else if (scope_.params[id].literal || binding.value.kind == Expr::Kind::List) {
    Param param = scope_.params[id];
    with_lowering([&](Lowering& lowering) { evaluate_param({binding.name, binding.value}, lowering, param); });
    scope_.params[id] = std::move(param);
  } else {
    const Number value = number(binding.value, "a param");
    scope_.params[id].number = value;
  }
  overridden_.insert(id);
  std::vector<std::size_t> changed = {id};
  for (std::size_t later = id + 1; later < specs.size(); ++later) {
    if (!scope_.params[later].settable || overridden_.contains(later)) continue;
    if (std::none_of(changed.begin(), changed.end(),
                     [&](std::size_t each) { return mentions(specs[later], specs[each].name.value, scope_); }))
      continue;
    with_lowering([&](Lowering& lowering) { evaluate_param(specs[later], lowering, scope_.params[later]); });
    changed.push_back(later);
  }
}

void Script::swap(const NodeSpec& node, const spec::Swap& swap) {
  const BufferId first = usable_buffer(scope_, swap.first);
  const BufferId second = usable_buffer(scope_, swap.second);
  check_swap(scope_.buffers, first, second, swap.second.where);
  const bool lie_alike = scope_.buffers[first].place == scope_.buffers[second].place &&
                         division_of(scope_.buffers[first], scope_.machine.ranks) ==
                             division_of(scope_.buffers[second], scope_.machine.ranks);
  if (lie_alike && !is_pinned(first) && !is_pinned(second)) return on_swap(first, second);
  on_node(node);
}

void Script::change_lifetime(const NodeSpec& node, const spec::Lifetime& change) {
  const BufferId id = (node.kind == NodeKind::Alloc ? buffer_named : usable_buffer)(scope_, change.buffer);
  const Shape old = scope_.buffers[id].shape;
  const bool complex = scope_.buffers[id].complex;
  const Shape stated = change.shape ? extents(*change.shape) : element_shape(scope_.buffers[id]);
  const Shape wanted = stored_shape(element_type(scope_.buffers[id]), stated);
  Shape& shape = scope_.buffers[id].shape;
  if (node.kind == NodeKind::Resize && wanted.size() != old.size()) {
    fail(node.where, "'resize' keeps the rank, but {} is {} and this shape is {}; 'alloc' takes any shape",
         quote(change.buffer.value), format_shape(element_shape(scope_.buffers[id])), format_shape(stated));
  }
  const std::vector<BufferId> freed = scope_.freed;
  if (node.kind == NodeKind::Resize || node.kind == NodeKind::Alloc) shape = wanted;
  if (node.kind == NodeKind::Clear) std::fill(shape.begin(), shape.end() - (complex ? 1 : 0), 0);
  if (node.kind == NodeKind::Free) scope_.freed.push_back(id);
  if (node.kind == NodeKind::Alloc) std::erase(scope_.freed, id);
  try {
    on_lifetime(node, id, old, wanted);
  } catch (const Error&) {
    // In the library the buffers outlive a failed run, and must still fit their memory.
    shape = old;
    scope_.freed = freed;
    throw;
  }
}

void lower_resize(Lowering& lowering, const spec::Lifetime& resize, BufferId id, const Shape& old_shape,
                  std::optional<BufferId> old) {
  const Value buffer = buffer_value(id, lowering.buffers());
  Box kept = whole_box(buffer.shape);
  for (std::size_t axis = 0; axis < kept.size(); ++axis) kept[axis].high = std::min(kept[axis].high, old_shape[axis]);
  Box added = whole_box(buffer.shape);
  if (!old && !added.empty()) added[0].low = kept[0].high;
  const Value value = resize.value ? evaluate_for(lowering, *resize.value, {.kind = buffer.kind}) : weak_integer(0);
  if (resize.value && resize.value->kind != Expr::Kind::List && count_of(value.shape) != 1) {
    fail(resize.value->where, "new elements take a single value or a list, not {}", describe(value));
  }
  if (value.reads_buffer(id))
    fail(resize.buffer.where, "the value of new elements cannot read the buffer that is being resized");
  if (!added.empty()) assign(lowering, part_of(buffer, added), value);
  if (old) assign(lowering, part_of(buffer, kept), part_of(buffer_value(*old, lowering.buffers()), kept));
}

}  // namespace mudarun
