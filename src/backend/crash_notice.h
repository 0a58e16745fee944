#pragma once

#include <string>

namespace mudarun {

// While it lives, a crash of its thread prints the message and ends the process with Status::RunFailed.
class CrashNotice {
 public:
  explicit CrashNotice(const std::string& message);
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;
  ~CrashNotice();
};

}  // namespace mudarun
