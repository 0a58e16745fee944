#pragma once

#include <map>
#include <vector>

#include "plan/launch_plan.h"

namespace mudarun {

// What a launch touches, for ordering it against launches on other streams. The lists are normalized.
struct LaunchSummary {
  explicit LaunchSummary(const LaunchPlan& plan);

  std::vector<Access> all;
  // For each event that it records, what may still be touched once the event has fired.
  std::map<std::int64_t, std::vector<Access>> after_record;
  // For each event that it waits for and does not record, what may be touched before the event fires.
  std::map<std::int64_t, std::vector<Access>> before_wait;
};

}  // namespace mudarun
