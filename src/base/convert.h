#pragma once

#include <cstdint>

#include "base/type.h"

namespace mudarun {

using Converter = void (*)(const void* from, void* to, std::int64_t count);

// Converts aligned elements as an assignment in a formula does. A bool must be stored as 0 or 1.
Converter converter(Type from, Type to);

}  // namespace mudarun
