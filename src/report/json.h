#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace mudarun {

using Json = nlohmann::ordered_json;

// The start of every JSON report.
inline Json json_report() { return {{"version", 1}}; }

// On one line, for reports that are too long to build as a tree.
inline std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

inline std::string json_text(const Json& report) {
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace mudarun
