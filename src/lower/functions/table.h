#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lower/functions/function.h"

// The one table of functions, and how a call finds its entry.
namespace mudarun {

// Sorted by title.
const std::vector<Family>& function_families();

bool is_built_in(const std::string& name);
// A name that is not built in has none.
Traits traits_of(const std::string& name);

// f(x), np.f(x), x.f(), x.f, np.pi or a @ b.
bool is_call(const Expr& formula);

// Whether the file gives a name to a param, buffer, counter or local, which then hides a prefix such as np.
using IsOwnName = std::function<bool(const std::string&)>;

// A call, whichever way it is spelled.
struct Callee {
  std::string name;                    // "solve", "add.reduce"
  std::string prefix;                  // "np.linalg."; with one, the name never means a function of the file
  std::vector<const Expr*> arguments;  // a method's owner first; some may be of Expr::Kind::Keyword
  bool bracketed = true;               // not so in x.T or np.pi
};

Callee callee_of(const Expr& call, const IsOwnName& is_own);

// Throws if the function does not exist, or takes other arguments. Gives the formulas whose names must exist.
std::vector<const Expr*> check_call(const Expr& call, const IsOwnName& is_own);
// Gives an array or a tuple.
Value call_function(Lowering& lowering, const Expr& call);

// Whether only the type and shape of the call's first argument matter: size(x), x.shape, zeros_like(x).
bool reads_only_outline(const Expr& call);

// Our names for types, NumPy's and Python's.
std::optional<Type> find_type(std::string_view name);

}  // namespace mudarun
