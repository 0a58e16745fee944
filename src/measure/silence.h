#pragma once

#include <optional>

#include "compile/work_folder.h"
#include "format/document.h"
#include "run/console.h"

namespace mudarun {

// While it lives, runs leave no trace: nothing that nodes or kernels print is shown, and none of their files stays.
class Silence {
 public:
  explicit Silence(const Document& document);
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence();

  Console::Options console() const { return {.saves = stash_.has_value(), .stash = stash_ ? stash_->path() : ""}; }

 private:
  std::optional<compile::WorkFolder> stash_;  // only for a file that may read back what it saves
  int saved_stdout_ = -1;
};

}  // namespace mudarun
