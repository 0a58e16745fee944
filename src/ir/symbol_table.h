#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/view.h"
#include "formula/number.h"

namespace mudarun {

struct Expr;

struct Param {
  std::string name;
  Number number{};
  std::optional<std::string> text{};
  bool settable = false;                  // the script can change it, so kernels take it as an argument
  std::shared_ptr<const Expr> literal{};  // of a list or a complex number, in place of `number`
};

using Params = std::vector<Param>;

// How a known number follows from params that the script can set.
struct Recipe {
  std::vector<std::size_t> params;
  // Throws an Error where new values would change more than the number: its type, say.
  std::function<Number(const Params&)> evaluate;
};

struct Known {
  Number number;
  std::shared_ptr<const Recipe> recipe{};  // null if it never changes
};

// The values of a graph's Argument ops.
class Arguments {
 public:
  std::int64_t slot_of(const Known& known, Type type);
  const std::vector<Scalar>& values() const { return values_; }
  const std::vector<std::size_t>& params_of(std::int64_t slot) const { return recipes_[slot]->params; }
  // Follows new params, and gives the slots that changed. Throws as Recipe::evaluate does.
  std::vector<std::int64_t> refresh(const Params& params, const std::vector<std::size_t>& changed);

 private:
  std::vector<Scalar> values_;
  std::vector<std::shared_ptr<const Recipe>> recipes_;
  std::map<std::pair<const Recipe*, Type>, std::int64_t> slots_;
};

// What the loops of one graph refer to.
struct SymbolTable {
  Buffers buffers;  // the file's, then the graph's scratch
  Arguments arguments{};
  std::set<std::size_t> structural_params{};  // settable params that more than an argument depends on
  std::set<std::size_t> named_params{};       // settable params that it mentions
  std::set<BufferId> named_buffers{};         // declared buffers that it mentions, if only for their shape
};

}  // namespace mudarun
