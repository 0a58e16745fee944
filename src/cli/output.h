#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/command.h"
#include "io/diversion.h"

namespace mudarun {

// To standard output, at once. Throws Status::RunFailed if that is a closed pipe or a full disk.
void write_result(std::string_view text);

// Throws before any work is done if a file that an option names could not be written after it, or is the graph file.
// Empty paths are skipped.
void check_outputs(const FileOptions& options, std::initializer_list<std::string_view> paths);

// Where --json goes. While it is "-", all else that is written to standard output, by kernels too, goes to standard
// error.
class JsonOutput {
 public:
  explicit JsonOutput(const FileOptions& options);

  bool wanted() const { return !path_.empty(); }
  bool takes_stdout() const { return path_ == "-"; }
  void write(const std::string& text);

 private:
  std::string path_;
  std::optional<OutputDiversion> diversion_;
};

}  // namespace mudarun
