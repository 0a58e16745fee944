#pragma once

#include <map>
#include <set>

#include "lower/counting.h"
#include "lower/definitions.h"

namespace mudarun {

// Walks the `run` script, keeping its params, shapes and counters. What touches memory is left to a subclass.
class Script {
 public:
  Script(Definitions& definitions, FileScope initial) : definitions_(definitions), scope_(std::move(initial)) {}
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  virtual ~Script() = default;

  const FileScope& scope() const { return scope_; }
  Definitions& definitions() { return definitions_; }

 protected:
  void walk(const NodeSpecs& nodes);
  // What a `set` step does for one param.
  void set(const Binding& binding);
  FileScope& mutable_scope() { return scope_; }

  // Called before each step.
  virtual void on_step(const NodeSpec& node) = 0;
  // Called before each pass of a loop.
  virtual void on_pass(const NodeSpec& /*loop*/, std::int64_t /*pass*/) {}
  // `launch`, `build`, `sync` or `query`.
  virtual void on_graph(const NodeSpec& node, const GraphSpec& graph) = 0;
  // A node to run at once.
  virtual void on_node(const NodeSpec& node) = 0;
  // The value of a formula that reads buffers, and has a single value.
  virtual Number fetch(const Expr& formula) = 0;
  // Whether a swap must leave the buffer its memory, and move the contents instead.
  virtual bool is_pinned(BufferId /*id*/) { return false; }
  virtual void on_swap(BufferId first, BufferId second) = 0;
  // The scope already has the buffer's new shape. `wanted` is the node's `shape`, if it has one.
  virtual void on_lifetime(const NodeSpec& node, BufferId id, const Shape& old, const Shape& wanted) = 0;

  virtual void step(const NodeSpec& node);
  virtual void run_repeat(const NodeSpec& node, const spec::Repeat& repeat, std::int64_t count);
  virtual void run_while(const NodeSpec& node, const spec::While& loop);
  virtual void run_if(const spec::If& branch);

  // Nothing if it reads buffers. Throws unless it has a single value.
  std::optional<Number> known_number(const Expr& formula, std::string_view what);
  template <class Use>
  auto with_lowering(const Use& use) {
    return mudarun::with_lowering(scope_, definitions_.registry, use);
  }

 private:
  Number number(const Expr& formula, std::string_view what);
  std::int64_t count(const Expr& formula, std::string_view what);
  Counting counting(const Expr& formula);
  Shape extents(const Expr& formula);
  void swap(const NodeSpec& node, const spec::Swap& swap);
  void change_lifetime(const NodeSpec& node, const spec::Lifetime& change);

  Definitions& definitions_;
  FileScope scope_;
  std::set<std::size_t> overridden_;  // params that `set` has given values, which no longer follow their formulas
  std::map<const spec::Repeat*, std::size_t> counters_;
};

// Adds the loops of `resize`: `old` holds the buffer's earlier contents, unless it is the buffer itself.
void lower_resize(Lowering& lowering, const spec::Lifetime& resize, BufferId id, const Shape& old_shape,
                  std::optional<BufferId> old);

}  // namespace mudarun
