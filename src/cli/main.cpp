#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <new>
#include <thread>

#include "cli/command.h"
#include "io/files.h"

namespace {

using mudarun::Status;

void report(const std::string& message) { static_cast<void>(std::fputs((message + "\n").c_str(), stderr)); }

// A graph cannot be stopped, but ending the process ends its kernels. Only unfinished files need tidying first.
void stop_on_signals() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::thread([stops] {
    int number = 0;
    sigwait(&stops, &number);
    mudarun::abandon_writes();
    report(isatty(STDERR_FILENO) != 0 ? "\r\033[Kmudarun: interrupted" : "mudarun: interrupted");
    _exit(128 + number);
  }).detach();
}

Status run(int count, char** arguments) {
  try {
    stop_on_signals();
    return mudarun::run_command_line({arguments + 1, arguments + count});
  } catch (const mudarun::Error& error) {
    report(error.where().source != nullptr ? error.what() : std::string("mudarun: ") + error.what());
    return error.status();
  } catch (const std::bad_alloc&) {
    report("mudarun: the host ran out of memory");
  } catch (const std::exception& error) {
    report(std::string("mudarun: internal error: ") + error.what());
  }
  return Status::RunFailed;
}

}  // namespace

int main(int count, char** arguments) { return static_cast<int>(run(count, arguments)); }
