#pragma once

#include <cstdint>
#include <string>

#include "base/type.h"

namespace mudarun {

// One typed value, as its bytes lie in memory.
struct Scalar {
  Type type = Type::I64;
  std::uint64_t bits = 0;

  static Scalar read(Type type, const void* address);
  static Scalar of(std::int64_t value);
  static Scalar of(double value);
  static Scalar of(bool value) { return {Type::Bool, value ? 1U : 0U}; }

  void write(void* address) const;
  Scalar to(Type target) const;
  double as_double() const;
  std::int64_t as_integer() const;

  bool operator==(const Scalar&) const = default;
};

// The shortest text that reads back as the same value of its type: 3.0 is "3", and a bool "true" or "false".
std::string format_scalar(Scalar value);

}  // namespace mudarun
