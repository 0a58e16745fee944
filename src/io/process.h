#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace mudarun {

// Empty if it is not set.
std::string environment_variable(const char* name);

// The program that a shell would run for `name`; empty if there is none.
std::filesystem::path find_program(const std::string& name);

inline constexpr std::string_view kPlainPunctuation = "_-+=.,/:";

// Whether it has only letters, digits and kPlainPunctuation, and so means to a shell just what it says.
bool is_plain_word(std::string_view word);

struct Finished {
  bool ok = false;
  std::string log;  // standard output and standard error
};

// Runs the program at the path `arguments[0]` in `folder`, with no shell, in the C locale and with `scratch` for its
// temporary files. Throws Status::RunFailed if it cannot start or is killed.
Finished run_program(const std::vector<std::string>& arguments, const std::filesystem::path& folder,
                     const std::filesystem::path& scratch);

}  // namespace mudarun
