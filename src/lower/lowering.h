#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formula/expr.h"
#include "ir/task.h"
#include "lower/reuse.h"
#include "lower/value.h"

namespace mudarun {

struct Frame;

// The counter of an enclosing `repeat`.
struct Counter {
  std::string name;
  Value value;  // a number if the loop is being lowered pass by pass, and otherwise a symbol
};

// Turns the formulas of one graph into tasks, node by node.
class Lowering {
 public:
  Lowering(const FileScope& at, Registry& ids, SymbolTable& made)
      : scope(at),
        registry(ids),
        symbols(made),
        reuse_(made, [this](const Value& value) { return materialize(value); }) {}
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;

  const FileScope& scope;
  Registry& registry;
  SymbolTable& symbols;

  // Of the node in hand:
  std::string node;
  Location statement;
  Frame* frame = nullptr;  // the innermost call that led to it, or to the formula in hand
  std::vector<Counter> counters;
  bool in_counted_branch = false;  // its condition follows a counter, so some passes may skip the node
  bool takes_varying = false;      // the formula in hand may have extents that vary: see lower/varying.h
  bool takes_local_rows = false;   // it may use `local`
  std::map<std::string, Value> locals;
  std::optional<Value> target_outline;  // whose shape uniform(seed) takes
  std::vector<Task> tasks;              // made so far, to run in order

  const Buffers& buffers() const { return symbols.buffers; }

  // Each of these throws at the place of the mistake. `what` says what the number is for: "a bound".
  Value evaluate(const Expr& formula);
  // As evaluate, but a tuple stays one: see lower/lists.h.
  Value evaluate_any(const Expr& formula);
  // As evaluate, for the type and shape alone: it adds no task.
  Value outline(const Expr& formula);
  // The same for any value: the tasks that making it adds are dropped.
  Value without_computing(const std::function<Value()>& make);
  // Whether it is worked out from a split buffer.
  bool reads_split(const Value& value) const;
  bool is_own_name(const std::string& name) const;
  Value find(const std::string& name, Location where);
  BufferId find_buffer(const Text& name);
  Number number(const Expr& formula, std::string_view what);
  Number number(const Value& value, const Expr& formula, std::string_view what);
  std::int64_t integer(const Expr& formula, std::string_view what);
  std::int64_t count(const Expr& formula, std::string_view what);
  // A list of counts, or one.
  Shape extents(const Expr& formula, std::string_view what);
  // A string, or a text param.
  std::optional<std::string> text(const Expr& formula);
  // A buffer with basic indexing.
  Value view(const Expr& formula);

  Emitter emitter(const Shape& shape) { return {domain_of(shape), symbols.arguments}; }
  // The loop over `shape` that `fill` makes. Values that it would compute many times are stored first, so `fill` may be
  // called more than once.
  Loop make_loop(const Shape& shape, const std::function<void(Emitter&)>& fill) {
    return reuse_.make_loop(shape, fill);
  }
  void add(Loop loop) {
    tasks.emplace_back(Compute{.loop = Shared(std::move(loop)), .statements = reuse_.take_statements(statement)});
  }
  // Makes it a local, which the statement in hand has computed.
  void bind_local(const std::string& name, const Value& value) {
    reuse_.label(value, statement);
    locals.insert_or_assign(name, value);
  }
  std::vector<Task> take_tasks() {
    reuse_.forget();
    return std::exchange(tasks, {});
  }
  std::int64_t failure_site(Location where, std::string message);
  BufferId scratch(Type type, Shape shape);
  // A dense copy in new scratch, made now; of a tuple, a tuple of copies.
  Value materialize(const Value& value);
  // A constant table.
  Value table(Array contents);

 private:
  Reuse reuse_;
  std::map<std::size_t, std::shared_ptr<const Recipe>> param_recipes_;
};

// Gives what `use` makes of a Lowering that belongs to no graph. Its tasks and scratch are dropped.
template <class Use>
auto with_lowering(const FileScope& scope, Registry& registry, const Use& use) {
  SymbolTable symbols{scope.buffers};
  Lowering lowering(scope, registry, symbols);
  return use(lowering);
}

// Of a value that is a view. A complex one gives its parts, along a last axis of 2.
View view_of(const Value& value, const Buffers& buffers);

// "f32 [3, 4]"
std::string describe(const Value& value);

}  // namespace mudarun
