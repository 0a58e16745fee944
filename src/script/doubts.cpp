#include "script/doubts.h"

#include <algorithm>
#include <string_view>

#include "base/log.h"
#include "base/scoped.h"
#include "lower/counting.h"
#include "lower/lowering.h"
#include "script/declarations.h"

namespace mudarun {
namespace {

// Enough that a share of an extent, such as size(a) // 1000, is not empty.
constexpr std::int64_t kLargeGrowth = 100'003;

template <class Id>
bool meet(const std::set<Id>& used, const std::set<Id>& doubted) {
  return std::ranges::any_of(used, [&](Id id) { return doubted.contains(id); });
}

bool is_known(const Value& value) {
  const auto& inner = value.items ? value.items : value.parts;
  return inner ? std::ranges::all_of(*inner, is_known) : value.known.has_value();
}

Number other_than(const Number& number, std::int64_t stand_in) {
  if (number.kind.type == Type::Bool) return Number::weak_bool(!number.truth());
  if (number.as_double() == static_cast<double>(stand_in)) ++stand_in;
  return number.is_real() ? Number::weak_real(static_cast<double>(stand_in)) : Number::weak_integer(stand_in);
}

}  // namespace

void Doubts::mark_param(const std::string& name, bool in_doubt) {
  const auto id = scope_.param_ids.find(name);
  if (id == scope_.param_ids.end() || marked_params_.contains(id->second) == in_doubt) return;
  if (!marked_params_.insert(id->second).second) marked_params_.erase(id->second);
  params_ = marked_params_;
  for (std::size_t later = 0; later < document_.params.size(); ++later) {
    const auto is_used = [&](std::size_t earlier) {
      return earlier < later && mentions(document_.params[later], scope_.params[earlier].name, scope_);
    };
    if (scope_.params[later].settable && std::ranges::any_of(params_, is_used)) params_.insert(later);
  }
}

void Doubts::mark_shape(const std::string& buffer, bool in_doubt) {
  const BufferId id = scope_.buffer_ids.at(buffer);
  if (in_doubt) {
    shapes_.insert(id);
  } else {
    shapes_.erase(id);
  }
}

void Doubts::mark_changes(const NodeSpecs& steps) {
  for_each_node(steps, [&](const NodeSpec& step) {
    if (const auto* set = std::get_if<spec::Set>(&step.what)) {
      for (const Binding& binding : set->params) mark_param(binding.name.value, true);
    }
    const auto* change = std::get_if<spec::Lifetime>(&step.what);
    if (change == nullptr) return;
    if (step.kind == NodeKind::Resize || step.kind == NodeKind::Clear ||
        (step.kind == NodeKind::Alloc && change->shape))
      mark_shape(change->buffer.value, true);
    if (step.kind == NodeKind::Alloc) std::erase(scope_.freed, scope_.buffer_ids.at(change->buffer.value));
  });
}

bool Doubts::reach(const SymbolTable& symbols) const { return shape(symbols) || meet(symbols.named_params, params_); }

bool Doubts::reach(const std::vector<std::size_t>& params) const {
  return meet({params.begin(), params.end()}, params_);
}

bool Doubts::shape(const SymbolTable& symbols) const {
  return meet(symbols.structural_params, params_) || meet(symbols.named_buffers, shapes_);
}

bool Doubts::is_unknown(const Expr& formula) const {
  if (formula.kind == Expr::Kind::List || is_range(formula, scope_))
    return std::ranges::any_of(formula.args, [&](const Expr& item) { return is_unknown(item); });
  return with_lowering(scope_, registry_, [&](Lowering& lowering) {
    try {
      if (!lowering.text(formula) && !is_known(lowering.evaluate_any(formula))) return true;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the step that has the formula reports it
    }
    return reach(lowering.symbols);
  });
}

bool Doubts::attempt(Errors& errors, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& thrown) {
    for (const Error& error : certain_of(thrown, work)) errors.add(error);
    return false;
  }
}

void Doubts::put_in(StandIns which) {
  for (const std::size_t id : params_) {
    Param& param = scope_.params[id];
    if (which == StandIns::Initial && id < initial_.params.size()) {
      param = initial_.params[id];
      continue;
    }
    param.number = other_than(param.number, which == StandIns::Large ? std::int64_t{1} << 30U : 2);
    if (param.text) param.text = "other " + *param.text;
  }
  for (const BufferId id : shapes_) {
    Buffer& buffer = scope_.buffers[id];
    if (which == StandIns::Initial) {
      buffer.shape = initial_.buffers[id].shape;
      continue;
    }
    const std::size_t axes = buffer.shape.size() - (buffer.complex ? 1 : 0);
    for (std::size_t axis = 0; axis < axes; ++axis) buffer.shape[axis] += which == StandIns::Large ? kLargeGrowth : 1;
  }
}

std::vector<Error> Doubts::certain_of(const Error& thrown, const std::function<void()>& work) {
  std::vector<Error> certain = thrown.each();
  log::Listener deaf;
  const log::Redirect silence(deaf);
  for (const StandIns which : {StandIns::Small, StandIns::Large, StandIns::Initial}) {
    if (empty() || certain.empty()) break;
    const Scoped params(scope_.params, scope_.params);
    const Scoped buffers(scope_.buffers, scope_.buffers);
    put_in(which);
    std::vector<Error> again;
    try {
      work();
    } catch (const Error& error) {
      again = error.each();
    }
    std::erase_if(certain, [&](const Error& error) {
      return std::ranges::none_of(again,
                                  [&](const Error& other) { return std::string_view(other.what()) == error.what(); });
    });
  }
  return certain;
}

}  // namespace mudarun
