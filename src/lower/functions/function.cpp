#include "lower/functions/function.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "base/error.h"
#include "base/text.h"
#include "formula/parser.h"
#include "lower/frame.h"
#include "lower/functions/table.h"
#include "lower/lists.h"

namespace mudarun {
namespace {

// At the commas outside brackets.
std::vector<std::string> split_parameters(std::string_view text) {
  std::vector<std::string> parts(text.empty() ? 0 : 1);
  int open = 0;
  for (const char c : text) {
    open += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == ',' && open == 0) {
      parts.emplace_back();
    } else if (c != ' ') {
      parts.back() += c;
    }
  }
  return parts;
}

}  // namespace

std::string Function::usage(std::string_view name) const { return fmt::format("{}({})", name, parameters_text); }

void Family::add(std::string_view usage, Traits traits, std::function<Value(const Call&)> lower) {
  const std::size_t open = usage.find('(');
  Function function{split(usage.substr(0, open), '|'),
                    std::string(usage.substr(open + 1, usage.size() - open - 2)),
                    {},
                    std::move(lower),
                    traits};
  bool after_star = false;
  for (const std::string& text : split_parameters(function.parameters_text)) {
    const bool starred = text.starts_with('*');
    const std::size_t equals = text.find('=');
    Function::Parameter parameter{text.substr(0, equals).substr(starred ? 1 : 0), std::nullopt, starred, after_star};
    if (equals != std::string::npos) parameter.fallback = parse_formula({text.substr(equals + 1), {}});
    if (text != "*") function.parameters.push_back(std::move(parameter));
    after_star = after_star || starred;
  }
  functions.push_back(std::move(function));
}

Call::Call(Lowering& into, const Function& function, std::string spelled, Location at, BoundArguments arguments)
    : lowering(into), spelling(std::move(spelled)), where(at), function_(function), arguments_(std::move(arguments)) {
  for (std::vector<const Expr*>& written : arguments_) {
    by_name_.push_back(!written.empty() && written.front()->kind == Expr::Kind::Keyword);
    if (by_name_.back()) written.front() = written.front()->args.data();
  }
}

std::size_t Call::position_of(std::string_view name) const {
  for (std::size_t at = 0; at < function_.parameters.size(); ++at) {
    if (function_.parameters[at].name == name) return at;
  }
  throw std::logic_error(fmt::format("{} has no parameter {}", function_.names.front(), name));
}

std::string Call::describe_parameter(std::string_view name) const {
  return fmt::format("'{}' of {}", name, spelling.substr(spelling.rfind('.') + 1));
}

bool Call::given(std::string_view name) const {
  const std::size_t at = position_of(name);
  return (!arguments_[at].empty() || function_.parameters[at].fallback) && formula(name).kind != Expr::Kind::None;
}

bool Call::given_by_position(std::string_view name) const {
  return !arguments_[position_of(name)].empty() && !by_name_[position_of(name)];
}

const Expr& Call::formula(std::string_view name) const {
  const std::size_t at = position_of(name);
  if (!arguments_[at].empty()) return spelled_out(lowering, *arguments_[at].front());
  const std::optional<Expr>& fallback = function_.parameters[at].fallback;
  if (!fallback) fail(where, "{} is missing", describe_parameter(name));
  return *fallback;
}

Location Call::place(std::string_view name) const {
  const std::vector<const Expr*>& written = arguments_[position_of(name)];
  return written.empty() ? where : written.front()->where;
}

Value Call::any(std::string_view name) const {
  const std::size_t at = position_of(name);
  if (const auto known = evaluated_.find(at); known != evaluated_.end()) return known->second;
  if (!function_.parameters[at].takes_rest || arguments_[at].size() == 1)
    return evaluated_.emplace(at, lowering.evaluate_any(formula(name))).first->second;
  std::vector<Value> items;
  for (const Expr* argument : arguments_[at]) items.push_back(lowering.evaluate_any(*argument));
  return evaluated_.emplace(at, tuple_value(std::move(items))).first->second;
}

Value Call::value(std::string_view name) const {
  return located(place(name), [&] { return as_array(lowering, any(name)); });
}

Value Call::outline(std::string_view name) const { return lowering.outline(formula(name)); }

std::vector<Value> Call::values(std::string_view name) const {
  const std::size_t at = position_of(name);
  if (function_.parameters[at].takes_rest && arguments_[at].size() == 1) return {value(name)};
  return located(place(name), [&] {
    std::vector<Value> arrays = items_of(any(name));
    for (Value& array : arrays) array = as_array(lowering, array);
    return arrays;
  });
}

Number Call::number(std::string_view name) const {
  return lowering.number(any(name), formula(name), describe_parameter(name));
}

std::int64_t Call::integer(std::string_view name) const {
  if (!any(name).shape.empty()) fail(place(name), "{} must be one number", describe_parameter(name));
  return integers(name).front();
}

std::int64_t Call::count(std::string_view name) const {
  const std::int64_t written = integer(name);
  if (written < 0) fail(place(name), "{} cannot be negative, and this is {}", describe_parameter(name), written);
  return written;
}

Shape Call::integers(std::string_view name) const {
  const std::vector<const Expr*>& written = arguments_[position_of(name)];
  if (written.size() <= 1) return known_integers(lowering, any(name), formula(name), describe_parameter(name));
  Shape numbers;
  for (const Expr* each : written) numbers.push_back(lowering.integer(*each, describe_parameter(name)));
  return numbers;
}

Shape Call::extents(std::string_view name) const {
  const std::vector<const Expr*>& written = arguments_[position_of(name)];
  if (written.size() <= 1) return known_counts(lowering, any(name), formula(name), "an extent");
  Shape shape;
  for (const Expr* each : written) shape.push_back(lowering.count(*each, "an extent"));
  return shape;
}

std::string Call::text(std::string_view name) const {
  if (std::optional<std::string> words = lowering.text(formula(name))) return std::move(*words);
  fail(place(name), "{} must be a text in quotes", describe_parameter(name));
}

std::string Call::word(std::string_view name, std::initializer_list<std::string_view> choices) const {
  std::string written = lowering.text(formula(name)).value_or("");
  if (std::find(choices.begin(), choices.end(), written) != choices.end()) return written;
  std::vector<std::string> quoted;
  for (const std::string_view choice : choices) quoted.push_back(fmt::format("\"{}\"", choice));
  fail(place(name), "{} takes one of {} here, in quotes", describe_parameter(name), join(quoted, ", "));
}

std::optional<Type> Call::type(std::string_view name) const {
  if (!given(name)) return std::nullopt;
  const Expr& written = formula(name);
  const bool is_attribute = written.kind == Expr::Kind::Attribute;
  if (is_attribute && written.name == "dtype") return lowering.outline(written.args.front()).type();
  const bool is_word = is_attribute || written.kind == Expr::Kind::Name;
  const std::string word = lowering.text(written).value_or(is_word ? written.name : "");
  if (!is_word && (word == "i8" || word == "u8"))
    fail(place(name), "\"{}\" is 8 bytes in NumPy and 8 bits here; write np.{}int64 or {}", word,
         word == "u8" ? "u" : "", word);
  if (const std::optional<Type> named = find_type(word)) return named;
  if (const std::optional<Type> coded = type_of_numpy_text(word); coded && !is_word) return coded;
  fail(place(name), "{} must be a type, such as np.float32, f32 or x.dtype", describe_parameter(name));
}

std::size_t Call::checked_axis(std::string_view name, std::int64_t written, std::size_t rank) const {
  const auto count = static_cast<std::int64_t>(rank);
  if (written < -count || written >= count)
    fail(place(name), "there is no axis {} here: the array has {}", written,
         rank == 1 ? "1 axis" : fmt::format("{} axes", rank));
  return static_cast<std::size_t>(written < 0 ? written + count : written);
}

std::size_t Call::axis(std::string_view name, std::size_t rank) const {
  return checked_axis(name, integer(name), rank);
}

std::vector<std::size_t> Call::axis_list(std::string_view name, std::size_t rank) const {
  std::vector<std::size_t> list;
  if (!given(name)) {
    list.resize(rank);
    std::iota(list.begin(), list.end(), 0);
    return list;
  }
  for (const std::int64_t written : integers(name)) {
    const std::size_t each = checked_axis(name, written, rank);
    if (std::find(list.begin(), list.end(), each) != list.end()) fail(place(name), "axis {} is given twice", each);
    list.push_back(each);
  }
  return list;
}

std::vector<std::size_t> Call::axes(std::string_view name, std::size_t rank) const {
  std::vector<std::size_t> list = axis_list(name, rank);
  std::sort(list.begin(), list.end());
  return list;
}

}  // namespace mudarun
