#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lower/lowering.h"

// What a function of formulas is written against. Each file of this folder adds one family of them to the table.
namespace mudarun {

class Call;

// What lowering must know of a function without calling it.
struct Traits {
  bool gives_view = false;          // of its first argument, as it does in NumPy, and not a copy
  bool takes_varying = false;       // it is right for extents that vary with a counter: see lower/varying.h
  bool reads_only_outline = false;  // only the type and shape of its first argument matter
};

inline constexpr Traits kView{.gives_view = true};
inline constexpr Traits kVarying{.takes_varying = true};
inline constexpr Traits kVaryingView{.gives_view = true, .takes_varying = true};
inline constexpr Traits kOutline{.reads_only_outline = true};

struct Function {
  struct Parameter {
    std::string name;
    std::optional<Expr> fallback{};
    bool takes_rest = false;  // *name: it takes all further arguments by position, or one tuple of them
    bool by_name_only = false;
  };

  std::vector<std::string> names;  // the first is the usual one
  std::string parameters_text;
  std::vector<Parameter> parameters;
  // Gives an array, or for several results a tuple_value. Errors without a place are put at the call.
  std::function<Value(const Call&)> lower;
  Traits traits;

  // "sum(a, axis=None)"
  std::string usage(std::string_view name) const;
};

struct Family {
  std::string title;
  std::vector<Function> functions{};

  // `usage` is a signature as Python writes it, with other names after bars: "max|amax(a, axis=None, *,
  // keepdims=False)". A name may have a dot: "maximum.accumulate", or "linalg.trace" where np.linalg differs from np.
  void add(std::string_view usage, Traits traits, std::function<Value(const Call&)> lower);
  void add(std::string_view usage, std::function<Value(const Call&)> lower) { add(usage, {}, std::move(lower)); }
};

// A file adds its family by defining one of these. Several files may add to one title.
struct RegisterFunctions {
  RegisterFunctions(const char* title, void (*add)(Family&)) noexcept;
};

// The arguments as they are written, for each parameter: none or one, unless it takes the rest. One that is given by
// name is of Expr::Kind::Keyword.
using BoundArguments = std::vector<std::vector<const Expr*>>;

// One use of a function, while it is being lowered. Each accessor takes a parameter's name, uses its default if the
// argument is left out, and throws at the argument if it is of the wrong kind.
class Call {
 public:
  Call(Lowering& into, const Function& function, std::string spelled, Location at, BoundArguments arguments);

  Lowering& lowering;
  std::string spelling;  // with its prefixes: "np.linalg.solve"
  Location where;

  // Whether it, or else its default, is other than None.
  bool given(std::string_view name) const;
  bool given_by_position(std::string_view name) const;
  const Expr& formula(std::string_view name) const;
  Location place(std::string_view name) const;

  // An array, which may be complex. An argument is evaluated once, however often it is asked for.
  Value value(std::string_view name) const;
  // An array or a tuple. A parameter that takes the rest gives the tuple of its arguments, or its only argument.
  Value any(std::string_view name) const;
  // An array of which only the type and shape will be used, so that nothing of it is computed.
  Value outline(std::string_view name) const;
  // The items of a tuple or the rows of an array, as arrays; of a parameter that takes the rest, its arguments.
  std::vector<Value> values(std::string_view name) const;

  // These must be known before the launch.
  Number number(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;
  std::int64_t count(std::string_view name) const;
  bool flag(std::string_view name) const { return number(name).truth(); }
  // One, or a tuple.
  Shape integers(std::string_view name) const;
  Shape extents(std::string_view name) const;
  std::string text(std::string_view name) const;
  // One of `choices`.
  std::string word(std::string_view name, std::initializer_list<std::string_view> choices) const;
  // np.float32, f32, "float32", float or x.dtype; nothing for None.
  std::optional<Type> type(std::string_view name) const;

  // An axis of an array of this rank, counted from the end if it is negative.
  std::size_t axis(std::string_view name, std::size_t rank) const;
  std::size_t checked_axis(std::string_view name, std::int64_t written, std::size_t rank) const;
  // One or a tuple, without repeats and in the written order; for None, all.
  std::vector<std::size_t> axis_list(std::string_view name, std::size_t rank) const;
  // The same, sorted.
  std::vector<std::size_t> axes(std::string_view name, std::size_t rank) const;

 private:
  std::size_t position_of(std::string_view name) const;
  std::string describe_parameter(std::string_view name) const;

  const Function& function_;
  BoundArguments arguments_;
  std::vector<bool> by_name_;
  mutable std::map<std::size_t, Value> evaluated_;
};

}  // namespace mudarun
