#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/source.h"
#include "formula/number.h"

namespace mudarun {

// A formula as it is written.
struct Expr {
  enum class Kind : std::uint8_t {
    Number,
    Name,
    String,
    Operator,  // `name` is its symbol or word
    Compare,   // a chain of comparisons: operands, with an Operator (that has no arguments) between each two
    Call,
    Keyword,    // `name`=args[0], among a Call's arguments
    Subscript,  // args[0][args[1], ...]
    Slice,      // start, stop and step
    None,       // a new axis, or a part of a Slice that is left out
    Ellipsis,
    List,
  };

  Kind kind = Kind::None;
  int height = 1;
  Location where;
  std::string name{};
  std::vector<Expr> args{};
  Number number{};

  bool is_name(std::string_view word) const { return kind == Kind::Name && name == word; }
  // What is being indexed, however many times.
  const Expr& base() const { return kind == Kind::Subscript ? args.front().base() : *this; }
};

struct Statement {
  Expr target;
  std::optional<Operation> update;  // of `+=` and its like
  Expr value;
};

// A text with `{formula:spec}` in it.
struct Template {
  struct Part {
    std::string literal;  // comes first
    std::optional<Expr> formula{};
    std::string spec{};
  };

  Location where;
  std::vector<Part> parts;
};

}  // namespace mudarun
