#include "lower/frame.h"

#include <algorithm>

#include "base/text.h"
#include "lower/callables.h"
#include "lower/functions/table.h"
#include "lower/names.h"

namespace mudarun {
namespace {

// Arguments may follow the caller's counters, so those stay, but no formula can name them.
std::vector<Counter> nameless(std::vector<Counter> counters) {
  for (Counter& counter : counters) counter.name.clear();
  return counters;
}

}  // namespace

InFrame::InFrame(Lowering& lowering, Frame& frame)
    : frame_(lowering.frame, &frame),
      locals_(lowering.locals, {}),
      counters_(lowering.counters, nameless(lowering.counters)) {}

std::string called_at(Location call, const std::string& callee) {
  return note_at(call, fmt::format("in {}, called here", quote(callee)));
}

std::string calls_leading_to(const Frame* frame) {
  std::vector<std::pair<const Frame*, int>> calls;
  for (; frame != nullptr && frame->call.source != nullptr; frame = frame->caller) {
    const auto same = std::ranges::find_if(calls, [&](const auto& call) {
      return id_of(call.first->call) == id_of(frame->call) && &call.first->callee == &frame->callee;
    });
    ++(same != calls.end() ? *same : calls.emplace_back(frame, 0)).second;
  }
  std::string notes;
  for (const auto& [each, times] : calls) {
    const std::string& callee = each->callee.value;
    notes += times == 1 ? called_at(each->call, callee)
                        : note_at(each->call, fmt::format("in {}, called here {} times over", quote(callee), times));
  }
  return notes;
}

std::shared_ptr<const std::string> notes_of(Frame* frame) {
  if (frame != nullptr && !frame->notes) frame->notes = std::make_shared<std::string>(calls_leading_to(frame));
  return frame != nullptr ? frame->notes : nullptr;
}

Argument evaluate_argument(Lowering& lowering, const Expr& formula) {
  const Expr& word = spelled_out(lowering, formula);
  if (&word != &formula) return word;
  if (std::optional<std::string> text = lowering.text(formula))
    return Expr{Expr::Kind::String, 1, formula.where, std::move(*text)};
  if (formula.kind == Expr::Kind::Attribute && formula.name == "dtype") {
    const Type type = lowering.outline(formula.args[0]).type();
    return Expr{Expr::Kind::String, 1, formula.where, std::string(numpy_name_of(type))};
  }
  if (is_word(formula, lowering.scope, [&](const std::string& name) { return lowering.is_own_name(name); }))
    return formula;
  return lowering.evaluate_any(formula);
}

const Expr* find_word(const Lowering& lowering, const std::string& name) {
  if (lowering.frame == nullptr || lowering.locals.contains(name)) return nullptr;
  const auto word = lowering.frame->words.find(name);
  return word != lowering.frame->words.end() ? &word->second : nullptr;
}

const Expr& spelled_out(const Lowering& lowering, const Expr& formula) {
  const Expr* word = formula.kind == Expr::Kind::Name ? find_word(lowering, formula.name) : nullptr;
  return word != nullptr ? *word : formula;
}

const Value* find_in_frame(const Lowering& lowering, const std::string& name, Location where) {
  if (lowering.frame == nullptr) return nullptr;
  if (const Expr* word = find_word(lowering, name)) {
    fail(where, "a number or an array is needed here, but {} stands for {}", quote(name),
         word->kind == Expr::Kind::String ? "a text" : quote(word->name));
  }
  const auto value = lowering.frame->values.find(name);
  return value != lowering.frame->values.end() ? &value->second : nullptr;
}

bool names_view_in_frame(const Lowering& lowering, const Expr& name) {
  const Frame* frame = lowering.frame;
  if (frame != nullptr && (frame->read_only.contains(name.name) || frame->words.contains(name.name)))
    fail(name.where, "a buffer is needed here, but the call passes no buffer or view for {}", quote(name.name));
  return frame != nullptr && frame->values.contains(name.name);
}

bool hides_file_name(const Lowering& lowering, const std::string& name) {
  const Frame* frame = lowering.frame;
  return lowering.locals.contains(name) || std::ranges::count(lowering.counters, name, &Counter::name) > 0 ||
         (frame != nullptr && (frame->values.contains(name) || frame->words.contains(name)));
}

void refuse_target_of_function(const Expr& target) {
  fail(target.where, "a function assigns only its own locals, and {} is none; return the new value",
       quote(target.name));
}

bool assigns_local(const Lowering& lowering, const Expr& target, bool reads) {
  const Frame* frame = lowering.frame;
  const std::string& name = target.name;
  if (frame != nullptr && frame->of_function) {
    if (reads && !lowering.locals.contains(name)) refuse_target_of_function(target);
    return true;
  }
  if (frame != nullptr && (frame->read_only.contains(name) || frame->words.contains(name)))
    fail(target.where, "{} cannot be changed, since the call passes no buffer or view for it", quote(name));
  return !lowering.scope.buffer_ids.contains(name) && (frame == nullptr || !frame->values.contains(name));
}

}  // namespace mudarun
