#pragma once

#include <functional>
#include <set>
#include <vector>

#include "base/error.h"
#include "format/document.h"
#include "lower/file_scope.h"

namespace mudarun {

// The params and shapes that a rehearsal cannot know, because the contents of buffers decide them, or a loop that is
// too long to go through. The scope holds stand-ins for them.
class Doubts {
 public:
  Doubts(const Document& document, FileScope& scope) : document_(document), scope_(scope) {}

  bool empty() const { return params_.empty() && shapes_.empty(); }
  // The params that are derived from it follow.
  void mark_param(const std::string& name, bool in_doubt);
  void mark_shape(const std::string& buffer, bool in_doubt);
  // Marks all that these steps may change. A buffer that they may give memory to counts as having it.
  void mark_changes(const NodeSpecs& steps);

  // Whether what was lowered with this table mentions anything in doubt.
  bool reach(const SymbolTable& symbols) const;
  bool reach(const std::vector<std::size_t>& params) const;
  // Whether more than the values of its arguments may differ in the run.
  bool shape(const SymbolTable& symbols) const;

  // Those of the errors that `work` has thrown which it throws with other stand-ins too, word for word.
  std::vector<Error> certain_of(const Error& thrown, const std::function<void()>& work);

 private:
  const Document& document_;
  FileScope& scope_;
  std::set<std::size_t> marked_params_;
  std::set<std::size_t> params_;  // and those derived from them
  std::set<BufferId> shapes_;
};

}  // namespace mudarun
