#include "lower/assign.h"

#include <set>

#include "base/error.h"
#include "base/scoped.h"
#include "base/text.h"
#include "lower/complex.h"
#include "lower/frame.h"
#include "lower/indexing.h"
#include "lower/lists.h"
#include "lower/masks.h"
#include "lower/names.h"
#include "lower/shapes.h"
#include "lower/slips.h"
#include "lower/varying.h"

namespace mudarun {
namespace {

void check_broadcast(const Value& value, const Shape& target) {
  const std::optional<Shape> both = broadcast(value.shape, target);
  if (!both || !std::equal(target.rbegin(), target.rend(), both->rbegin()) ||
      std::any_of(both->rbegin() + static_cast<std::ptrdiff_t>(target.size()), both->rend(),
                  [](std::int64_t extent) { return extent != 1; })) {
    fail({}, "a value of shape {} does not fit a target of shape {}", format_shape(value.shape), format_shape(target));
  }
}

// With a reducer, each point combines its value with the element, however many points meet there.
Loop store_loop(Lowering& lowering, const Indexed& target, const Value& value, std::optional<Reducer> reducer) {
  return lowering.make_loop(target.shape, [&](Emitter& emit) {
    const Index point = emit.builder.point(target.shape);
    const auto store_part = [&](const Value& view, const Value& part) {
      Store store{.buffer = view.reads.front(), .index = {}, .value = emit.at(part, point)};
      store.accumulates = reducer.has_value();
      store.reducer = reducer.value_or(Reducer::Sum);
      if (!view.lengths.empty()) store.mask = within_lengths(emit.builder, view.lengths, point);
      const Index source = target.source(emit, point);
      const Selection& selection = view.selection.value();
      for (const AxisMap& axis : selection.axes) store.index.push_back(coordinate(emit.builder, axis, source));
      emit.builder.store(std::move(store), selection.bounds(view.shape));
    };
    store_part(real_part(target.sliced), real_part(value));
    if (value.parts) store_part(imaginary_part(target.sliced), imaginary_part(value));
  });
}

void store(Lowering& lowering, Indexed target, const Value& given, std::optional<Reducer> reducer = {}) {
  check_broadcast(given, target.shape);
  if (!target.gathers.empty()) require_fixed(given);
  if (target.gathers.empty()) common_lengths({target.sliced, given}, target.shape);
  Value value = cast(target.sliced.type(), given);
  if (count_of(target.shape) == 0) return;
  Loop loop = store_loop(lowering, target, value, reducer);
  if (has_race(loop)) {
    const BufferId written = target.sliced.reads.front();
    if (value.reads_buffer(written)) value = lowering.materialize(value);
    for (Indexed::Gather& gather : target.gathers) {
      if (gather.index.reads_buffer(written)) gather.index = lowering.materialize(gather.index);
    }
    loop = store_loop(lowering, target, value, reducer);
  }
  lowering.add(std::move(loop));
}

// `target` += `value`, or its like. Where an index may repeat, sums take every contribution, and so does any update
// that is unbuffered.
void update(Lowering& lowering, const Indexed& target, const Statement& statement, const Value& value) {
  const Operation operation = statement.update.value();
  const Type type = target.sliced.type();
  const bool adds = operation == Operation::Add || operation == Operation::Subtract;
  const bool may_repeat = std::any_of(target.gathers.begin(), target.gathers.end(),
                                      [](const Indexed::Gather& gather) { return count_of(gather.index.shape) > 1; });
  if (operation == Operation::Power) warn_of_negative_power(target.sliced, value, statement.value.where);
  if (!may_repeat || !(adds || statement.unbuffered))
    return store(lowering, target, apply(operation, target.value(), value));
  if (is_half(type) && (adds || operation == Operation::Multiply)) {
    // 16-bit floats compute as f32, and are rounded once: in f16 itself, 2048 + 1 is 2048.
    Indexed wide = target;
    wide.sliced = lowering.materialize(cast(Type::F32, target.sliced));
    update(lowering, wide, statement, value);
    return store(lowering, Indexed(target.sliced), wide.sliced);
  }
  if (adds && is_integer(type) && is_float(value.type())) {
    // It is the sum that converts, so each adds the change that it would make alone.
    const Value alone = cast(type, apply(operation, target.value(), value));
    return store(lowering, target, apply(Operation::Subtract, alone, target.value()), Reducer::Sum);
  }
  if (operation == Operation::Add) return store(lowering, target, value, Reducer::Sum);
  if (adds) return store(lowering, target, apply(Operation::Negate, cast(type, value)), Reducer::Sum);
  if (is_complex(type)) fail_on_complex();
  if (operation == Operation::Multiply && !is_float(type) && is_float(value.type()))
    fail({}, "multiply.at cannot scale integers by floats");
  if (operation == Operation::Multiply) return store(lowering, target, value, Reducer::Product);
  // A value of another type is compared before it is converted, which may wrap it.
  const bool may_wrap = !is_float(type) && promote(type, value.type()) != type;
  store(lowering, target, may_wrap ? apply(operation, target.value(), value) : value,
        operation == Operation::Minimum ? Reducer::Min : Reducer::Max);
}

class StatementLowering {
 public:
  StatementLowering(Lowering& lowering, const std::vector<Statement>& all) : lowering_(lowering), all_(all) {}

  void lower(std::size_t line) {
    line_ = line;
    const Statement& statement = all_[line];
    lowering_.target_outline.reset();
    if (statement.target.kind == Expr::Kind::List) return unpack(statement);
    if (names_local(statement.target)) {
      return bind(statement.target.name,
                  statement.update ? updated_local(statement) : evaluate_stored(lowering_, statement.value));
    }
    write(statement.target, [&](const Indexed& target) {
      const Value outline{.kind = {target.sliced.type()}, .shape = target.shape, .lengths = target.sliced.lengths};
      lowering_.target_outline = outline;
      return statement.update ? lowering_.evaluate(statement.value) : evaluate_for(lowering_, statement.value, outline);
    });
  }

 private:
  bool names_local(const Expr& target) const {
    return target.kind == Expr::Kind::Name && assigns_local(lowering_, target, all_[line_].update.has_value());
  }

  Value updated_local(const Statement& statement) {
    const Operation operation = statement.update.value();
    const Value change = lowering_.evaluate_any(statement.value);
    const Value local = lowering_.locals.at(statement.target.name);
    if (operation == Operation::Add || operation == Operation::Multiply) {
      if (std::optional<Value> joined = join_tuples(operation == Operation::Add ? "+" : "*", local, change))
        return *joined;
    }
    const Value old = as_array(lowering_, local);
    const Value value = apply(operation, old, as_array(lowering_, change));
    return old.shape.empty() ? value : cast(old.type(), value);
  }

  void bind(const std::string& name, const Value& value) {
    owners_.erase(name);
    lowering_.bind_local(name, value);
  }

  // a, b = ...: every value is read before the first target is written.
  void unpack(const Statement& statement) {
    std::vector<Value> values;
    match_items(statement.target, lowering_.evaluate_any(statement.value), values);
    const std::vector<const Expr*> targets = statement.targets();
    for (std::size_t at = 0; at < targets.size(); ++at) {
      if (names_local(*targets[at])) {
        bind(targets[at]->name, values[at]);
        continue;
      }
      write(*targets[at], [&](const Indexed& target) {
        for (Value& later : std::span(values).subspan(at + 1)) {
          if (later.reads_buffer(target.sliced.reads.front())) later = lowering_.materialize(later);
        }
        return as_array(lowering_, values[at]);
      });
    }
  }

  static void match_items(const Expr& target, const Value& value, std::vector<Value>& values) {
    if (target.kind != Expr::Kind::List) return values.push_back(value);
    const std::int64_t count = value.shape.empty() ? 1 : value.shape.front();
    if (value.shape.empty() || count != std::ssize(target.args))
      fail(target.where, "{} cannot take {}", counted(std::ssize(target.args), "target"), counted(count, "value"));
    const std::vector<Value> items = items_of(value);
    for (std::size_t at = 0; at < items.size(); ++at) match_items(target.args[at], items[at], values);
  }

  // Assigns to a buffer, or to a part of a buffer or of a local.
  void write(const Expr& written, const std::function<Value(const Indexed&)>& value_for) {
    const std::string& name = written.base().name;
    // Part of a local is about to change, so it needs memory of its own.
    if (assigns_local(lowering_, written.base(), true) && owners_.insert(name).second)
      lowering_.locals.at(name) = lowering_.materialize(as_array(lowering_, lowering_.locals.at(name)));
    std::optional<Mask> mask;
    const Indexed target = read_target(written, &mask);
    Value value = value_for(target);
    copy_locals_that_read(target.sliced.reads.front(), name);
    const Statement& statement = all_[line_];
    if (!mask) return statement.update ? update(lowering_, target, statement, value) : store(lowering_, target, value);
    mask->check_fits(value, statement.value.where);
    if (statement.update) value = apply(*statement.update, target.sliced, value);
    store(lowering_, target, where(mask->holds, cast(target.sliced.type(), value), target.sliced));
  }

  // Only the last pair of brackets may hold a mask.
  Indexed read_target(const Expr& target, std::optional<Mask>* mask = nullptr) {
    if (target.kind == Expr::Kind::Name) return Indexed(lowering_.evaluate(target));
    const Indexed inner = read_target(target.args.front());
    if (!inner.gathers.empty())
      fail(target.where, "indexing with a buffer makes a copy; put all indices in one pair of brackets");
    const Value& array = inner.sliced;
    if (target.kind == Expr::Kind::Attribute) {
      if (target.name == "imag" && !array.parts) fail(target.where, "a real array has no imaginary part to assign to");
      return Indexed(target.name == "T"      ? transpose(array)
                     : target.name == "real" ? real_part(array)
                                             : imaginary_part(array));
    }
    if (mask != nullptr) *mask = find_mask(lowering_, array, target);
    return mask != nullptr && mask->has_value() ? Indexed(mask->value().among) : apply_index(lowering_, array, target);
  }

  // A local is a copy, but is only made one when the buffer behind it is about to change.
  void copy_locals_that_read(BufferId buffer, const std::string& written) {
    const Expr& target = all_[line_].target;
    for (auto& [name, local] : lowering_.locals) {
      if (name == written || !local.reads_buffer(buffer)) continue;
      if (is_read_later(all_, line_, name) || (target.kind == Expr::Kind::List && mentions(target, name)))
        local = lowering_.materialize(local);
    }
  }

  Lowering& lowering_;
  const std::vector<Statement>& all_;
  std::size_t line_ = 0;
  std::set<std::string> owners_;  // the locals that have memory of their own
};

}  // namespace

void assign(Lowering& lowering, const Value& target, const Value& value) { store(lowering, Indexed(target), value); }

Value evaluate_for(Lowering& lowering, const Expr& formula, const Value& target) {
  const Type type = target.type();
  lowering.target_outline = target;
  Value value = as_array(lowering, lowering.evaluate_any(formula), formula, type);
  warn_of_unfit_numbers(lowering, formula, value, type);
  return value;
}

void lower_statements(Lowering& lowering, const std::vector<Statement>& statements) {
  const Scoped may_vary(lowering.takes_varying, true);
  StatementLowering lines(lowering, statements);
  // A function's work counts as that of the statement which calls it.
  const bool in_function = lowering.frame != nullptr && lowering.frame->of_function;
  for (std::size_t line = 0; line < statements.size() && !statements[line].returns(); ++line) {
    const Scoped statement(lowering.statement, in_function ? lowering.statement : statements[line].where);
    const std::size_t first_task = lowering.tasks.size();
    located(statements[line].target.where, [&] { lines.lower(line); });
    for (Task& task : std::span(lowering.tasks).subspan(first_task)) {
      if (auto* call = std::get_if<LibraryCall>(&task); call != nullptr && call->statements.empty())
        call->statements = {lowering.statement};
    }
  }
}

bool is_read_later(const std::vector<Statement>& statements, std::size_t line, const std::string& name) {
  for (const Statement& later : std::span(statements).subspan(line + 1)) {
    if (mentions(later.value, name)) return true;
    bool replaces = false;
    for (const Expr* target : later.targets()) {
      if (target->is_name(name) && !later.update) {
        replaces = true;
      } else if (mentions(*target, name)) {
        return true;
      }
    }
    if (replaces) return false;
  }
  return false;
}

}  // namespace mudarun
