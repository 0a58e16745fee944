#pragma once

#include "base/array.h"

namespace mudarun::io {

// u8 red, green and blue on a new last axis: viridis from the least finite value to the greatest. NaN is grey.
Array colour_map(const ArrayRef& values);

}  // namespace mudarun::io
