#pragma once

#include <string>
#include <string_view>

namespace mudarun {

// To standard output, at once. Throws Status::RunFailed if that is a closed pipe or a full disk.
void write_result(std::string_view text);

// Where --json goes. While it is "-", all else that is written to standard output, by kernels too, goes to standard
// error.
class JsonOutput {
 public:
  explicit JsonOutput(std::string path);
  JsonOutput(const JsonOutput&) = delete;
  JsonOutput& operator=(const JsonOutput&) = delete;
  ~JsonOutput();

  bool wanted() const { return !path_.empty(); }
  bool takes_stdout() const { return path_ == "-"; }
  void write(const std::string& text);

 private:
  void restore() noexcept;

  std::string path_;
  int saved_stdout_ = -1;
};

}  // namespace mudarun
