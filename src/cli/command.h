#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "format/document.h"

namespace mudarun {

// Throws a message about `option` if the name is no mode's.
Mode mode_named(std::string_view name, std::string_view option);

// What the commands that read a graph file have in common.
struct FileOptions {
  std::string file;
  std::vector<std::string> sets, loads, saves, prints;
  std::string device = "auto";
  std::string mode;  // empty: the command's default
  std::string json;
  bool verbose = false;
  bool quiet = false;

  Mode mode_or(Mode fallback) const { return mode.empty() ? fallback : mode_named(mode, "--mode"); }
};

// One subcommand's options. It stands between the commands and CLI11, whose header is slow to compile.
class CommandLine {
 public:
  virtual ~CommandLine() = default;

  using Target = std::variant<std::string*, std::vector<std::string>*, int*, double*, std::optional<double>*>;
  // `value` names the option's value in the help: "PATH". An option with a list as its target may be repeated.
  virtual void option(const std::string& names, const std::string& value, Target target, const std::string& help) = 0;
  virtual void flag(const std::string& names, bool& target, const std::string& help) = 0;

  // FILE, --set, --load, --device, --mode, --json, -v and -q.
  void file_options(FileOptions& options);
};

struct Command {
  std::string name;
  std::string description;
  std::string example;
  // Declares the options, and gives what to run once they are parsed.
  std::function<std::function<Status()>(CommandLine&)> declare;
};

Command run_command();
Command check_command();
Command plan_command();
Command dot_command();
Command bench_command();
Command profile_command();
Command verify_command();
Command kernels_command();
Command schema_command();

// Parses the arguments and runs the command.
Status run_command_line(std::vector<std::string> arguments);

}  // namespace mudarun
