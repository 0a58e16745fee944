#pragma once

#include <string>

#include "measure/profile.h"

namespace mudarun {

// A table for each graph, the longest nodes first. Unless `every_node`, a long one is cut short.
std::string profile_text(const ProfileReport& report, bool every_node);
std::string profile_json(const ProfileReport& report);
// The Trace Event format, which Perfetto opens: a process for each graph, and a track for each node that runs at once.
std::string profile_trace(const ProfileReport& report);

}  // namespace mudarun
