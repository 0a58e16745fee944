#include <sys/resource.h>

#include <fstream>
#include <limits>

#include "backend/backend.h"

namespace mudarun {

std::int64_t free_host_bytes() {
  std::int64_t bytes = std::numeric_limits<std::int64_t>::max();
  std::ifstream report("/proc/meminfo");
  for (std::string key; report >> key;) {
    if (std::int64_t kibibytes = 0; key == "MemAvailable:" && report >> kibibytes) bytes = kibibytes * 1024;
  }
  if (std::int64_t most = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> most) bytes = std::min(bytes, most);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    bytes = std::min(bytes, static_cast<std::int64_t>(limit.rlim_cur));
  }
  return bytes;
}

}  // namespace mudarun
