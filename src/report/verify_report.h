#pragma once

#include <string>

#include "measure/verify.h"

namespace mudarun {

// Each difference at its node's place in the file, or a line that says there is none.
std::string verify_text(const VerifyReport& report);
std::string verify_json(const VerifyReport& report, const std::string& device);

}  // namespace mudarun
