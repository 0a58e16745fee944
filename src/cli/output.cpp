#include "cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/progress.h"
#include "io/files.h"

namespace mudarun {

void write_result(std::string_view text) {
  const auto paused = Progress::pause();
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  throw Error(Status::RunFailed, "cannot write to standard output: " + std::generic_category().message(errno));
}

JsonOutput::JsonOutput(std::string path) : path_(std::move(path)) {
  if (!takes_stdout()) return;
  saved_stdout_ = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

JsonOutput::~JsonOutput() { restore(); }

void JsonOutput::restore() noexcept {
  if (saved_stdout_ < 0) return;
  static_cast<void>(std::fflush(stdout));
  dup2(saved_stdout_, STDOUT_FILENO);
  close(std::exchange(saved_stdout_, -1));
}

void JsonOutput::write(const std::string& text) {
  restore();
  takes_stdout() ? write_result(text) : write_file(path_, text);
}

}  // namespace mudarun
