#include "cli/command.h"

#include <CLI/CLI.hpp>

#include "backend/devices.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "cli/output.h"

namespace mudarun {
namespace {

class Subcommand final : public CommandLine {
 public:
  explicit Subcommand(CLI::App& app) : app_(app) {}

  void option(const std::string& names, const std::string& value, Target target, const std::string& help) override {
    CLI::Option* added = match(
        target,
        [&](std::vector<std::string>* list) {
          return app_
              .add_option_function<std::string>(
                  names, [list](const std::string& item) { list->push_back(item); }, help)
              ->trigger_on_parse();
        },
        [&](std::optional<double>* number) {
          return app_.add_option_function<double>(
              names, [number](double given) { *number = given; }, help);
        },
        [&](auto* single) { return app_.add_option(names, *single, help); });
    added->type_name(value);
    if (!names.starts_with('-')) added->required();
  }

  void flag(const std::string& names, bool& target, const std::string& help) override {
    app_.add_flag(names, target, help);
  }

 private:
  CLI::App& app_;
};

// `mudarun FILE` is short for `mudarun run FILE`.
void supply_run(std::vector<std::string>& arguments, const std::vector<Command>& commands) {
  if (arguments.empty()) arguments.emplace_back("--help");
  std::vector<std::string> names = {"--help", "-h", "--version"};
  for (const Command& command : commands) names.push_back(command.name);
  const auto is_loudness = [](const std::string& word) {
    return word == "-q" || word == "-v" || word == "--quiet" || word == "--verbose";
  };
  const auto first = std::find_if_not(arguments.begin(), arguments.end() - 1, is_loudness);
  const auto next = first + 1;
  if (std::find(names.begin(), names.end(), *first) != names.end()) {
    std::rotate(arguments.begin(), first, next);
    return;
  }
  if (std::error_code ignored;
      first->find_first_of("-./") == std::string::npos && !std::filesystem::exists(*first, ignored)) {
    if (*first == "help") {
      arguments =
          next == arguments.end() ? std::vector<std::string>{"--help"} : std::vector<std::string>{*next, "--help"};
      return;
    }
    const std::string advice = suggest(*first, names);
    fail({}, "there is no command or file {}{}", quote(*first), advice.empty() ? "; see --help" : advice);
  }
  arguments.insert(arguments.begin(), "run");
}

}  // namespace

Mode mode_named(std::string_view name, std::string_view option) {
  const std::string word = lower_case(trim(name));
  const std::optional<Mode> mode = word == "optimised" ? Mode::Optimized : parse_mode(word);
  if (!mode) fail({}, "{} takes stream, graph or optimized, not {}", option, quote(name));
  return *mode;
}

void CommandLine::file_options(FileOptions& options) {
  option("FILE", "", &options.file, "The graph file");
  option("--set", "PARAM=VALUE", &options.sets, "Replace a param; later params follow");
  option("--load", "BUFFER=PATH", &options.loads, "Take a buffer's first contents from a file");
  option("--device", "auto|cpu|cuda[:N]", &options.device, "Where to run; auto takes a GPU if there is one");
  option("--mode", "stream|graph|optimized", &options.mode, "Node by node, as a graph, or after the optimiser");
  option("--json", "PATH", &options.json, "Also write a report as JSON; with - it takes standard output");
  flag("-v,--verbose", options.verbose, "Say what is compiled, what is not fused, and what falls back to the host");
  flag("-q,--quiet", options.quiet, "Show only results and errors");
}

Status run_command_line(std::vector<std::string> arguments) {
  const std::vector<Command> commands = {run_command(),    check_command(),   plan_command(),
                                         dot_command(),    bench_command(),   profile_command(),
                                         verify_command(), kernels_command(), schema_command()};
  CLI::App app("Runs GPU work described in YAML as a CUDA graph.", "mudarun");
  app.footer("Example:\n  mudarun graphs/heat.yaml --set steps=500");
  bool version = false;
  app.add_flag("--version", version, "Show the version, and the CUDA runtime, driver and GPUs");
  std::vector<std::function<Status()>> actions;
  for (const Command& command : commands) {
    Subcommand line(*app.add_subcommand(command.name, command.description)->footer("Example:\n  " + command.example));
    actions.push_back(command.declare(line));
  }
  app.require_subcommand(0, 1);
  supply_run(arguments, commands);
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    write_result(app.help());
    return Status::Ok;
  } catch (const CLI::ParseError& error) {
    fail({}, "{}; see --help", error.what());
  }
  for (std::size_t at = 0; at < commands.size(); ++at) {
    if (app.got_subcommand(commands[at].name)) return actions[at]();
  }
  write_result(fmt::format("mudarun {}\n{}", MUDARUN_VERSION, describe_cuda()));
  return Status::Ok;
}

}  // namespace mudarun
