#include "formula/parser.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formula/lexer.h"

namespace mudarun {
namespace {

// Python's, from the loosest.
enum Precedence { kNone, kOr, kAnd, kNot, kCompare, kBitOr, kBitXor, kBitAnd, kShift, kSum, kProduct, kSign, kPower };

Precedence precedence_of(const Token& token) {
  static constexpr std::array<std::pair<std::string_view, Precedence>, 21> kTable = {{
      {"or", kOr},      {"and", kAnd},    {"<", kCompare}, {"<=", kCompare}, {">", kCompare}, {">=", kCompare},
      {"==", kCompare}, {"!=", kCompare}, {"|", kBitOr},   {"^", kBitXor},   {"&", kBitAnd},  {"<<", kShift},
      {">>", kShift},   {"+", kSum},      {"-", kSum},     {"*", kProduct},  {"/", kProduct}, {"//", kProduct},
      {"%", kProduct},  {"@", kProduct},  {"**", kPower},
  }};
  for (const auto& [text, precedence] : kTable) {
    if (token.text == text) return precedence;
  }
  return kNone;
}

std::string_view advice_on(std::string_view token) {
  if (token == "&&" || token == "||" || token == "!") return "; write 'and', 'or' and 'not'";
  if (token == "?" || token == "if") return "; write where(condition, a, b)";
  if (token == "=") return "; '==' compares, and ';' separates statements";
  if (token == "*") return "; to splice a tuple write x.shape + (2,)";
  if (token == "for") return "; write it on whole arrays, or loop with a 'repeat' node";
  if (token == ",") return "; decimals are written with a point";
  return {};
}

void add(Expr& parent, Expr child) {
  parent.height = std::max(parent.height, child.height + 1);
  if (parent.height > limits::kFormulaChain) {
    fail(child.where, "a formula may chain at most {} operations; split it over several nodes", limits::kFormulaChain);
  }
  parent.args.push_back(std::move(child));
}

Expr leaf(Expr::Kind kind, const Token& token) { return {kind, 1, token.where, std::string(token.text)}; }

Expr node(Expr::Kind kind, Location where, std::string name, std::vector<Expr> args) {
  Expr made{kind, 1, where, std::move(name)};
  for (Expr& arg : args) add(made, std::move(arg));
  return made;
}

std::optional<Operation> look_up(std::initializer_list<std::pair<std::string_view, Operation>> table,
                                 std::string_view word) {
  for (const auto& [text, operation] : table) {
    if (text == word) return operation;
  }
  return std::nullopt;
}

std::optional<Operation> update_of(std::string_view symbol) {
  using enum Operation;
  return look_up({{"+=", Add},
                  {"-=", Subtract},
                  {"*=", Multiply},
                  {"/=", Divide},
                  {"//=", FloorDivide},
                  {"%=", Modulo},
                  {"**=", Power},
                  {"&=", BitAnd},
                  {"|=", BitOr},
                  {"^=", BitXor},
                  {"<<=", ShiftLeft},
                  {">>=", ShiftRight}},
                 symbol);
}

// np.add.at(x, index, value) and its like, as an update of x[index].
Statement unbuffered_update(Expr call) {
  using enum Operation;
  const Expr& owner = call.args.front();
  const std::optional<Operation> update = look_up(
      {{"add", Add}, {"subtract", Subtract}, {"multiply", Multiply}, {"minimum", Minimum}, {"maximum", Maximum}},
      owner.name);
  if (!update) fail(owner.where, "only add, subtract, multiply, minimum and maximum have 'at' here");
  const auto is_keyword = [](const Expr& arg) { return arg.kind == Expr::Kind::Keyword; };
  if (call.args.size() != 4 || std::any_of(call.args.begin(), call.args.end(), is_keyword))
    fail(call.where, "wrong arguments; write {}.at(a, indices, b)", owner.name);
  Expr target{Expr::Kind::Subscript, 1, call.args[1].where};
  add(target, std::move(call.args[1]));
  Expr& index = call.args[2];
  const bool is_tuple = index.kind == Expr::Kind::List && index.name == "(";
  for (Expr& item : is_tuple ? std::span(index.args) : std::span(&index, 1)) add(target, std::move(item));
  return {std::move(target), update, std::move(call.args[3]), true};
}

// A call that stands alone as a statement, as the assignment that it makes.
Statement in_place(Expr call) {
  const bool is_method = call.kind == Expr::Kind::Method;
  if (is_method && call.name == "at") return unbuffered_update(std::move(call));
  const auto all_of = [](const Expr& array) {
    return node(Expr::Kind::Subscript, array.where, {}, {array, {Expr::Kind::Ellipsis, 1, array.where}});
  };
  if (is_method && call.name == "fill" && call.args.size() == 2) return {all_of(call.args[0]), {}, call.args[1]};
  if (is_method && call.name == "sort" && !call.args[0].is_name("np")) return {all_of(call.args[0]), {}, call};
  const std::size_t first = is_method ? 1 : 0;
  if (call.name == "fill_diagonal" && call.args.size() > first) return {all_of(call.args[first]), {}, call};
  if (call.name == "copyto" && call.args.size() == first + 2) return {all_of(call.args[first]), {}, call.args.back()};
  if (call.name == "copyto" || call.name == "fill")
    fail(call.where, "wrong arguments; write copyto(x, v) or x.fill(v), or with a mask x[...] = where(mask, v, x)");
  if (call.name == "put" || call.name == "put_along_axis" || call.name == "putmask" || call.name == "place")
    fail(call.where, "formulas lack NumPy's {}: assign, as in x[i, j] = v or x[...] = where(mask, v, x)",
         quote(call.name));
  fail(call.where,
       "the result of {} is not used; only add.at and its like, fill, sort, fill_diagonal and copyto change "
       "an array in place, so assign it",
       call.name);
}

// Whether the token is a comma between digits, as in 0,5. It must follow a value, so that text stands before it.
bool is_decimal_comma(const Token& token) {
  return token.text == "," && is_digit(*(token.text.data() - 1)) && is_digit(*(token.text.data() + 1));
}

class Parser {
 public:
  explicit Parser(Lexer lexer) : lexer_(lexer), token_(lexer_.next()) {}

  Expr whole_formula() {
    Expr formula = expression();
    if (token_.kind != Token::Kind::End) unexpected("an operator");
    return formula;
  }

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    while (token_.kind != Token::Kind::End) {
      if (token_.kind == Token::Kind::Newline) {
        advance();
        continue;
      }
      const Location start = token_.where;
      all.emplace_back(statement()).where = start;
      if (!ends_statement()) unexpected("an operator");
    }
    if (all.empty()) unexpected("a statement such as y = 2 * x");
    return all;
  }

 private:
  Token advance() { return std::exchange(token_, lexer_.next()); }

  bool accept(std::string_view text) {
    if (token_.text != text) return false;
    advance();
    return true;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (ends_statement()) fail(token_.where, "expected {}, but the formula ends here", wanted);
    fail(token_.where, "expected {}, not {}{}", wanted, quote(token_.text), advice_on(token_.text));
  }

  Statement statement() {
    // Where it is assigned to, `return` is a name.
    if (token_.text == "return" && !lexer_.assigns_ahead()) {
      Expr none = leaf(Expr::Kind::None, advance());
      return {std::move(none), std::nullopt, sequence(&Parser::element)};
    }
    Statement result = assignment(sequence(&Parser::postfix));
    for (const Expr* target : result.targets()) {
      if (target->base().kind != Expr::Kind::Name) fail(target->where, "only a name or a view can be assigned to");
    }
    return result;
  }

  Statement assignment(Expr target) {
    const bool is_call = target.kind == Expr::Kind::Call || target.kind == Expr::Kind::Method;
    if (is_call && ends_statement()) return in_place(std::move(target));
    const bool several = target.kind == Expr::Kind::List;
    if (!is_assignment(token_.text) || (several && token_.text != "="))
      unexpected(several ? "'='" : "'=', or an update such as '+='");
    const Token symbol = advance();
    Expr value = several ? sequence(&Parser::element) : value_from(expression());
    if (symbol.text == "=" && token_.text == "=" && value.kind != Expr::Kind::List)
      return chain(std::move(target), std::move(value));
    if (symbol.text == "@=") value = node(Expr::Kind::Operator, symbol.where, "@", {target, std::move(value)});
    return {std::move(target), update_of(symbol.text), std::move(value)};
  }

  // What one target is assigned: `first`, or the tuple without brackets that it begins.
  Expr value_from(Expr first) {
    if (is_decimal_comma(token_)) return first;
    return sequence_from(std::move(first), &Parser::element);
  }

  // Reads the rest of a = b = value, and gives it as a, b = value, value.
  Statement chain(Expr first, Expr next) {
    const Location where = first.where;
    std::vector<Expr> targets = {std::move(first)};
    while (accept("=")) targets.push_back(std::exchange(next, expression()));
    next = value_from(std::move(next));
    const std::vector<Expr> values(targets.size(), next);
    return {
        node(Expr::Kind::List, where, "(", std::move(targets)), {}, node(Expr::Kind::List, next.where, "(", values)};
  }

  bool ends_statement() const { return token_.kind == Token::Kind::End || token_.kind == Token::Kind::Newline; }

  // One item, or a tuple of them without its brackets.
  Expr sequence(Expr (Parser::*item)()) { return sequence_from((this->*item)(), item); }

  Expr sequence_from(Expr first, Expr (Parser::*item)()) {
    if (token_.text != ",") return first;
    Expr tuple{Expr::Kind::List, 1, first.where, "("};
    add(tuple, std::move(first));
    while (accept(",") && !ends_statement() && token_.text != "=") add(tuple, (this->*item)());
    return tuple;
  }

  // A part that stands inside brackets or after a sign.
  Expr nested(Precedence loosest = kOr) {
    if (++depth_ > limits::kFormulaDepth)
      fail(token_.where, "a formula may nest at most {} deep", limits::kFormulaDepth);
    Expr inner = expression(loosest);
    --depth_;
    return inner;
  }

  Expr expression(Precedence loosest = kOr) {
    Expr left = prefixed(loosest);
    for (Precedence level = precedence_of(token_); level >= loosest; level = precedence_of(token_)) {
      Expr joined = leaf(level == kCompare ? Expr::Kind::Compare : Expr::Kind::Operator, token_);
      add(joined, std::move(left));
      do {
        const Token symbol = advance();
        if (level == kCompare) add(joined, leaf(Expr::Kind::Operator, symbol));
        add(joined, level == kPower ? nested(kSign) : expression(static_cast<Precedence>(level + 1)));
      } while (level == kCompare && precedence_of(token_) == kCompare);
      left = std::move(joined);
    }
    return left;
  }

  Expr prefixed(Precedence loosest) {
    const bool negation = token_.text == "not" && loosest <= kNot;
    if (!negation && token_.text != "-" && token_.text != "+" && token_.text != "~") return postfix();
    Expr result = leaf(Expr::Kind::Operator, advance());
    add(result, nested(negation ? kNot : kSign));
    return result.name == "+" ? std::move(result.args.front()) : std::move(result);
  }

  Expr postfix() {
    Expr value = atom();
    while (token_.text == "[" || token_.text == ".") {
      value = advance().text == "[" ? indexed(std::move(value)) : member(std::move(value));
    }
    return value;
  }

  Expr indexed(Expr value) {
    Expr result{Expr::Kind::Subscript, 1, value.where};
    add(result, std::move(value));
    if (token_.text == "]") unexpected("an index");
    items(result, "]", &Parser::subscript);
    return result;
  }

  Expr member(Expr owner) {
    if (token_.kind != Token::Kind::Name) unexpected("the name of an attribute or a method");
    Expr result = leaf(Expr::Kind::Attribute, advance());
    if (owner.is_name("np") && result.name == "newaxis") result.kind = Expr::Kind::None;
    if (result.kind == Expr::Kind::None) return result;
    // finfo(x).eps is one function, since formulas have no objects.
    if ((owner.name == "finfo" || owner.name == "iinfo") &&
        (owner.kind == Expr::Kind::Call || owner.kind == Expr::Kind::Method)) {
      owner.name += "." + result.name;
      return owner;
    }
    add(result, std::move(owner));
    if (!accept("(")) return result;
    result.kind = Expr::Kind::Method;
    items(result, ")", &Parser::argument);
    return result;
  }

  void items(Expr& parent, std::string_view close, Expr (Parser::*item)()) {
    while (!accept(close)) {
      add(parent, (this->*item)());
      if (token_.text != close && !accept(",")) unexpected(fmt::format("',' or '{}'", close));
    }
  }

  Expr subscript() {
    if (token_.text == "...") return leaf(Expr::Kind::Ellipsis, advance());
    const auto part = [&] {
      const bool left_out = token_.text == ":" || token_.text == "," || token_.text == "]";
      return left_out ? Expr{Expr::Kind::None, 1, token_.where} : nested();
    };
    Expr slice{Expr::Kind::Slice, 1, token_.where};
    Expr first = token_.text == ":" ? part() : nested();
    if (!accept(":")) return first;
    add(slice, std::move(first));
    add(slice, part());
    add(slice, accept(":") ? part() : Expr{Expr::Kind::None, 1, token_.where});
    return slice;
  }

  Expr element() { return nested(); }

  Expr argument() {
    Expr value = nested();
    if (value.kind != Expr::Kind::Name || !accept("=")) return value;
    value.kind = Expr::Kind::Keyword;
    add(value, nested());
    return value;
  }

  Expr atom() {
    if (token_.kind == Token::Kind::Number) {
      const Token token = advance();
      return {Expr::Kind::Number, 1, token.where, {}, {}, token.number};
    }
    if (token_.kind == Token::Kind::Imaginary) {
      const Token token = advance();
      return {Expr::Kind::Imaginary, 1, token.where, {}, {}, Number::weak_real(token.number.as_double())};
    }
    if (token_.kind == Token::Kind::String) {
      const Token token = advance();
      return {Expr::Kind::String, 1, token.where, std::string(token.text.substr(1, token.text.size() - 2))};
    }
    if (token_.text == "None") return leaf(Expr::Kind::None, advance());
    if (token_.kind == Token::Kind::Name && precedence_of(token_) == kNone && token_.text != "not") {
      Expr name = leaf(Expr::Kind::Name, advance());
      if (accept("(")) {
        name.kind = Expr::Kind::Call;
        items(name, ")", &Parser::argument);
      }
      return name;
    }
    Expr list = leaf(Expr::Kind::List, token_);
    if (accept("[")) {
      items(list, "]", &Parser::element);
      return list;
    }
    if (!accept("(")) unexpected("a value");
    if (accept(")")) return list;
    Expr inner = nested();
    if (accept(")")) return inner;
    if (!accept(",")) unexpected("')'");
    add(list, std::move(inner));
    items(list, ")", &Parser::element);
    return list;
  }

  Lexer lexer_;
  Token token_;
  int depth_ = 0;
};

Expr parse_whole(const Text& text, Lexer::Options options) {
  Locator locator(text);
  return Parser(Lexer(text, locator, 0, text.value.size(), options)).whole_formula();
}

// The colon that starts a format spec is the first one outside brackets.
std::size_t find_spec(std::string_view text, std::size_t begin, std::size_t end) {
  int open = 0;
  for (std::size_t at = begin; at < end; ++at) {
    open += text[at] == '(' || text[at] == '[' ? 1 : text[at] == ')' || text[at] == ']' ? -1 : 0;
    if (text[at] == ':' && open == 0) return at;
  }
  return end;
}

}  // namespace

std::vector<const Expr*> Statement::targets() const {
  std::vector<const Expr*> all;
  const auto collect = [&](const auto& self, const Expr& each) -> void {
    if (each.kind != Expr::Kind::List) return all.push_back(&each);
    for (const Expr& item : each.args) self(self, item);
  };
  if (!returns()) collect(collect, target);
  return all;
}

Expr parse_formula(const Text& text) { return parse_whole(text, {}); }
Expr parse_param(const Text& text) { return parse_whole(text, {.whole_exponents = true}); }

std::vector<Statement> parse_statements(const Text& text) {
  Locator locator(text);
  return Parser(Lexer(text, locator, 0, text.value.size(), {.newlines = true})).statements();
}

Template parse_template(const Text& text) {
  const std::string& value = text.value;
  Locator locator(text);
  Template result{text.where, {Template::Part{}}};
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char c = value[at];
    const bool brace = c == '{' || c == '}';
    if (!brace || value[at + 1] == c) {
      result.parts.back().literal += c;
      at += brace ? 1 : 0;
      continue;
    }
    const std::size_t close = value.find('}', at);
    if (c == '}' || close == std::string::npos)
      fail(locator.at(at), "this '{0}' has no partner; '{0}{0}' writes one", c);
    const std::size_t colon = find_spec(value, at + 1, close);
    result.parts.back().formula = Parser(Lexer(text, locator, at + 1, colon, {})).whole_formula();
    if (colon < close) result.parts.back().spec = value.substr(colon + 1, close - colon - 1);
    result.parts.emplace_back();
    at = close;
  }
  return result;
}

bool is_attribute(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames = {"T", "mT", "real", "imag", "shape", "size", "ndim"};
  return std::find(kNames.begin(), kNames.end(), name) != kNames.end();
}

bool is_reserved(std::string_view word) {
  constexpr std::array<std::string_view, 12> kWords = {"and", "or",  "not",  "None",  "null", "pi",
                                                       "inf", "nan", "true", "false", "True", "False"};
  return std::find(kWords.begin(), kWords.end(), word) != kWords.end();
}

}  // namespace mudarun
