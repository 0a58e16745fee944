#pragma once
#include <cstdint>
#include <cstdlib>
inline std::int64_t knob(const char* name, std::int64_t fallback) {
  const char* v = std::getenv(name);
  return v ? std::atoll(v) : fallback;
}
