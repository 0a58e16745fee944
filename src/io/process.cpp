#include "io/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "base/text.h"
#include "io/files.h"

namespace mudarun {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> child_environment(const fs::path& scratch) {
  std::vector<std::string> settings = {"LC_ALL=C", "TMPDIR=" + scratch.string()};
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view setting = *next;
    if (!setting.starts_with("LC_ALL=") && !setting.starts_with("TMPDIR=")) settings.emplace_back(setting);
  }
  return settings;
}

pid_t start(std::vector<std::string> arguments, const fs::path& folder, const fs::path& scratch, const fs::path& log) {
  std::vector<std::string> settings = child_environment(scratch);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(settings);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  // Ctrl-C must reach the compiler even if this thread blocks it.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &actions, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  throw Error(Status::RunFailed,
              fmt::format("cannot run {}: {}", arguments[0], std::generic_category().message(error)));
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path find_program(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  for (const std::string& folder : split(is_path ? "" : environment_variable("PATH"), ':')) {
    if (folder.empty() && !is_path) continue;
    const fs::path path = fs::path(folder) / name;
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) return fs::absolute(path);
  }
  return {};
}

bool is_plain_word(std::string_view word) {
  return std::ranges::all_of(word, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || kPlainPunctuation.find(c) != std::string_view::npos;
  });
}

Finished run_program(const std::vector<std::string>& arguments, const fs::path& folder, const fs::path& scratch) {
  const fs::path log = scratch / "log";
  const pid_t child = start(arguments, folder, scratch, log);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) {
    throw Error(WTERMSIG(status) == SIGINT ? Status::Interrupted : Status::RunFailed,
                fmt::format("{} was stopped by signal {}", arguments[0], WTERMSIG(status)));
  }
  return {WEXITSTATUS(status) == 0, read_bytes(log).value_or("")};
}

}  // namespace mudarun
