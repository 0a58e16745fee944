#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/progress.h"

namespace mudarun::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("mudarun", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  return instance;
}

spdlog::level::level_enum threshold(Level level) {
  return level == Level::Quiet    ? spdlog::level::err
         : level == Level::Normal ? spdlog::level::info
                                  : spdlog::level::debug;
}

void write(spdlog::level::level_enum level, const std::string& message) {
  if (!logger().should_log(level)) return;
  const auto paused = Progress::pause();
  logger().log(level, message);
}

}  // namespace

void set_level(Level level) { logger().set_level(threshold(level)); }
bool shows(Level level) { return logger().should_log(threshold(level)); }

void detail(const std::string& message) { write(spdlog::level::debug, message); }
void info(const std::string& message) { write(spdlog::level::info, message); }
void warn(const std::string& message) { write(spdlog::level::warn, "warning: " + message); }

}  // namespace mudarun::log
