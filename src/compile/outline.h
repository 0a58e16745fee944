#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mudarun::compile {

struct Definition {
  enum class Kind : std::uint8_t { Kernel, DeviceFunction, HostFunction, DeviceVariable };

  Kind kind = Kind::HostFunction;
  std::string name;  // with its namespaces
  bool is_template = false;
};

// What a source seems to define at namespace scope. It reads the text alone, macros unexpanded, so it serves only to
// word an error that a compiler has found.
std::vector<Definition> outline(std::string_view source);

}  // namespace mudarun::compile
