#include "backend/crash_notice.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <tuple>

#include "base/error.h"

namespace mudarun {
namespace {

thread_local std::atomic<const std::string*> last_words = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;

void on_crash(int number) {
  if (const std::string* message = last_words) {
    std::ignore = write(STDERR_FILENO, message->data(), message->size());
    _exit(static_cast<int>(Status::RunFailed));
  }
  sigaction(number, &earlier_actions[number], nullptr);
  static_cast<void>(std::raise(number));
}

void catch_crashes() {
  struct sigaction action {};
  action.sa_handler = on_crash;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    sigaction(number, &action, &earlier_actions[number]);
}

}  // namespace

CrashNotice::CrashNotice(const std::string& message) {
  static std::once_flag once;
  std::call_once(once, catch_crashes);
  last_words = &message;
}

CrashNotice::~CrashNotice() { last_words = nullptr; }

}  // namespace mudarun
