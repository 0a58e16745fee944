#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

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

}  // namespace

void set_level(Level level) { logger().set_level(threshold(level)); }
bool shows(Level level) { return logger().should_log(threshold(level)); }

void detail(const std::string& message) { logger().debug(message); }
void info(const std::string& message) { logger().info(message); }
void warn(const std::string& message) { logger().warn("warning: " + message); }

}  // namespace mudarun::log
