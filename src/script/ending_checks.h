#pragma once

#include <vector>

#include "base/errors.h"
#include "script/doubts.h"
#include "script/file_uses.h"
#include "script/final_saves.h"

namespace mudarun {

// Checks what a run does after its script, in the scope that a rehearsal of the script has left. Each check adds its
// errors, and the files that it will use.
struct EndingChecks {
  Definitions& definitions;
  const FileScope& scope;
  Doubts& doubts;
  FileUses& files;
  Errors& errors;

  // Gives the saves whose paths are known before the run.
  std::vector<FinalSave> saves() const;
  void print(const Expr& formula) const;
  void expectation(const ExpectationSpec& spec) const;
};

}  // namespace mudarun
