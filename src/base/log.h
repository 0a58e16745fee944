#pragma once

#include <string>

// Messages for standard error.
namespace mudarun::log {

enum class Level { Quiet, Normal, Verbose };

void set_level(Level level);
bool shows(Level level);

// Shown with -v.
void detail(const std::string& message);
// Hidden by -q.
void info(const std::string& message);
void warn(const std::string& message);

}  // namespace mudarun::log
