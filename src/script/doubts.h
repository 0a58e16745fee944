#pragma once

#include <functional>
#include <set>
#include <vector>

#include "base/errors.h"
#include "lower/definitions.h"
#include "lower/file_scope.h"

namespace mudarun {

// The params and shapes that a rehearsal cannot know, because the contents of buffers decide them, or a loop that is
// too long to go through. The scope holds stand-ins for them.
class Doubts {
 public:
  Doubts(Definitions& definitions, const FileScope& initial, FileScope& scope)
      : document_(definitions.document), registry_(definitions.registry), initial_(initial), scope_(scope) {}

  bool empty() const { return params_.empty() && shapes_.empty(); }
  // The params that are derived from it follow.
  void mark_param(const std::string& name, bool in_doubt);
  void mark_shape(const std::string& buffer, bool in_doubt);
  // Marks all that these steps may change. A buffer that they may give memory to counts as having it.
  void mark_changes(const NodeSpecs& steps);

  // Whether what was lowered with this table mentions anything in doubt.
  bool reach(const SymbolTable& symbols) const;
  // Whether any of these params is in doubt.
  bool reach(const std::vector<std::size_t>& params) const;
  // Whether more than the values of its arguments may differ in the run.
  bool shape(const SymbolTable& symbols) const;

  // Whether only the run can tell the value of a formula of the script, or of an item of a list or a range.
  bool is_unknown(const Expr& formula) const;

  // Runs `work`, perhaps several times, and adds those of its errors that do not depend on what is in doubt. Gives
  // whether it succeeded.
  bool attempt(Errors& errors, const std::function<void()>& work);

 private:
  // Large values lie beyond any bound. The file's initial ones undo a change of type or rank in a branch that may not
  // run.
  enum class StandIns : std::uint8_t { Small, Large, Initial };

  // Gives each param and shape in doubt another value in the scope.
  void put_in(StandIns which);
  // Those of the errors that `work` has thrown which it throws with other stand-ins too, word for word.
  std::vector<Error> certain_of(const Error& thrown, const std::function<void()>& work);

  const Document& document_;
  Registry& registry_;
  const FileScope& initial_;
  FileScope& scope_;
  std::set<std::size_t> marked_params_;
  std::set<std::size_t> params_;  // and those derived from them
  std::set<BufferId> shapes_;
};

}  // namespace mudarun
