#include "lower/functions/table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/error.h"
#include "base/text.h"
#include "formula/parser.h"
#include "lower/function_calls.h"
#include "lower/functions/absent.h"
#include "lower/names.h"

namespace mudarun {
namespace {

std::multimap<std::string, void (*)(Family&)>& registered() {
  static std::multimap<std::string, void (*)(Family&)> all;
  return all;
}

const std::map<std::string, const Function*>& functions() {
  static const std::map<std::string, const Function*> kAll = [] {
    std::map<std::string, const Function*> all;
    for (const Family& family : function_families()) {
      for (const Function& function : family.functions) {
        for (const std::string& name : function.names) all.emplace(name, &function);
      }
    }
    return all;
  }();
  return kAll;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_module(std::string_view word) {
  return is_among(word, {"np", "numpy", "scipy", "math", "linalg", "fft", "signal", "special", "integrate"});
}

// The words of np.linalg or maximum, if the formula is such a path and no value.
std::vector<std::string> path_of(const Expr& formula, const IsOwnName& is_own) {
  if (formula.kind == Expr::Kind::Name) {
    const bool names_value = is_own(formula.name) || !(is_module(formula.name) || functions().contains(formula.name));
    return names_value ? std::vector<std::string>{} : std::vector{formula.name};
  }
  if (formula.kind != Expr::Kind::Attribute) return {};
  std::vector<std::string> path = path_of(formula.args.front(), is_own);
  if (!path.empty()) path.push_back(formula.name);
  return path;
}

const Function& function_of(const Callee& callee, Location where) {
  if (callee.prefix == "math." && is_among(callee.name, {"isclose", "remainder"}))
    fail(where, "math.{0} is absent; np.{0} exists, but gives other results", callee.name);
  // np.linalg.trace is not np.trace.
  const std::vector<std::string> modules = split(callee.prefix, '.');
  auto found =
      modules.size() > 1 ? functions().find(modules[modules.size() - 2] + "." + callee.name) : functions().end();
  if (found == functions().end()) found = functions().find(callee.name);
  if (found != functions().end()) return *found->second;
  if (const std::optional<std::string> message = explain_absent_function(callee.name)) fail(where, "{}", *message);
  std::vector<std::string> names;
  for (const auto& function : functions()) names.push_back(function.first);
  fail(where, "unknown function {}{}", quote(callee.name), suggest(callee.name, names));
}

[[noreturn]] void refuse_keyword(const Function& function, const Callee& callee, const Expr& keyword) {
  std::vector<std::string> names;
  for (const Function::Parameter& parameter : function.parameters) names.push_back(parameter.name);
  if (const std::optional<std::string> message = explain_absent_keyword(keyword.name))
    fail(keyword.where, "{}; here it is {}", *message, function.usage(callee.name));
  fail(keyword.where, "{} has no keyword {}{}", function.usage(callee.name), quote(keyword.name),
       suggest(keyword.name, names));
}

BoundArguments bind(const Function& function, const Callee& callee, Location where) {
  const std::vector<Function::Parameter>& parameters = function.parameters;
  const auto wrong_count = [&] { fail(where, "wrong number of arguments; write {}", function.usage(callee.name)); };
  BoundArguments bound(parameters.size());
  std::size_t next = 0;
  for (const Expr* argument : callee.arguments) {
    if (argument->kind != Expr::Kind::Keyword) {
      if (next == parameters.size() || parameters[next].by_name_only) wrong_count();
      if (!bound[next].empty() && !parameters[next].takes_rest)
        fail(argument->where, "arguments by position come before those by name");
      bound[next].push_back(argument);
      next += parameters[next].takes_rest ? 0 : 1;
      continue;
    }
    const auto named = std::ranges::find(parameters, argument->name, &Function::Parameter::name);
    if (named == parameters.end()) refuse_keyword(function, callee, *argument);
    std::vector<const Expr*>& slot = bound[named - parameters.begin()];
    if (!slot.empty()) fail(argument->where, "'{}' of {} is given twice", named->name, function.usage(callee.name));
    slot.push_back(argument);
  }
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    if (bound[at].empty() && !parameters[at].fallback && !parameters[at].takes_rest) wrong_count();
  }
  return bound;
}

// float("inf"), float("-inf") or float("nan").
std::optional<Number> spelled_float(const Callee& callee) {
  if (callee.name != "float" || callee.arguments.size() != 1 || callee.arguments[0]->kind != Expr::Kind::String)
    return std::nullopt;
  const Expr& text = *callee.arguments[0];
  if (text.name == "-inf") return Number::weak_real(-HUGE_VAL);
  if (text.name == "inf" || text.name == "nan") return find_constant(text.name);
  fail(text.where, "of texts, float takes only 'inf', '-inf' and 'nan'; write any other number without quotes");
}

// np.pi and its like; nothing for the attribute of a value.
std::optional<Number> constant_of(const Callee& callee, Location where) {
  if (callee.bracketed) return spelled_float(callee);
  if (!callee.arguments.empty()) {
    if (is_attribute(callee.name)) return std::nullopt;
    if (callee.name == "dtype") fail(where, "a type is no value; it can stand in astype and after 'dtype='");
    function_of(callee, where);
    fail(where, "{0} is a method; write .{0}()", callee.name);
  }
  if (callee.name == "e") return Number::weak_real(std::numbers::e);
  if (callee.name == "euler_gamma") return Number::weak_real(std::numbers::egamma);
  if (const std::optional<Number> constant = find_constant(callee.name)) return constant;
  fail(where, "{0}{1} is a function; write {0}{2}", callee.prefix, callee.name,
       function_of(callee, where).usage(callee.name));
}

}  // namespace

RegisterFunctions::RegisterFunctions(const char* title, void (*add)(Family&)) noexcept {
  registered().emplace(title, add);
}

const std::vector<Family>& function_families() {
  static const std::vector<Family> kAll = [] {
    std::vector<Family> all;
    for (const auto& [title, add] : registered()) {
      if (all.empty() || all.back().title != title) all.push_back({title});
      add(all.back());
    }
    return all;
  }();
  return kAll;
}

bool is_built_in(const std::string& name) { return functions().contains(name); }

Traits traits_of(const std::string& name) {
  const auto found = functions().find(name);
  return found != functions().end() ? found->second->traits : Traits{};
}

bool is_call(const Expr& formula) {
  return formula.kind == Expr::Kind::Call || formula.kind == Expr::Kind::Method ||
         formula.kind == Expr::Kind::Attribute || (formula.kind == Expr::Kind::Operator && formula.name == "@");
}

Callee callee_of(const Expr& call, const IsOwnName& is_own) {
  const bool is_operator = call.kind == Expr::Kind::Operator;
  Callee callee{is_operator ? "" : call.name, is_operator ? "np." : "", {}, call.kind != Expr::Kind::Attribute};
  const bool dotted = call.kind == Expr::Kind::Method || call.kind == Expr::Kind::Attribute;
  const std::vector<std::string> path = dotted ? path_of(call.args.front(), is_own) : std::vector<std::string>{};
  std::string owner;
  for (const std::string& word : path) (owner.empty() && is_module(word) ? callee.prefix : owner) += word + ".";
  callee.name = is_operator ? "matmul" : owner + call.name;
  for (const Expr& argument : std::span(call.args).subspan(path.empty() ? 0 : 1)) callee.arguments.push_back(&argument);
  return callee;
}

std::vector<const Expr*> check_call(const Expr& call, const IsOwnName& is_own) {
  const Callee callee = callee_of(call, is_own);
  if (constant_of(callee, call.where)) return {};
  const Function& function = function_of(callee, call.where);
  const BoundArguments bound = bind(function, callee, call.where);
  std::vector<const Expr*> formulas;
  for (std::size_t at = 0; at < bound.size(); ++at) {
    for (const Expr* written : bound[at]) {
      const Expr* argument = written->kind == Expr::Kind::Keyword ? written->args.data() : written;
      if (function.parameters[at].name != "dtype") {
        formulas.push_back(argument);
      } else if (argument->kind == Expr::Kind::Attribute && argument->name == "dtype") {
        formulas.push_back(argument->args.data());
      }
    }
  }
  return formulas;
}

Value call_function(Lowering& lowering, const Expr& call) {
  Callee callee = callee_of(call, [&](const std::string& name) { return lowering.is_own_name(name); });
  if (const FunctionSpec* own = resolve(lowering, callee, call.where))
    return call_own_function(lowering, *own, callee, call.where);
  if (const std::optional<Number> constant = constant_of(callee, call.where)) return known_value(*constant);
  const Function& function = function_of(callee, call.where);
  return function.lower(
      {lowering, function, callee.prefix + callee.name, call.where, bind(function, callee, call.where)});
}

bool reads_only_outline(const Expr& call) {
  return is_call(call) && (call.name == "dtype" || traits_of(call.name).reads_only_outline);
}

std::optional<Type> find_type(std::string_view name) {
  const std::optional<Type> own = parse_type(name);
  return own ? own : type_of_numpy_name(name);
}

}  // namespace mudarun
