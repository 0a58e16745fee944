#pragma once

#include <filesystem>
#include <string_view>

#include "io/array_file.h"

namespace mudarun::io {

// The numbers in a spreadsheet's text, of the stated type or f64. The text shows its own separator; `usual_separator`,
// the one that its extension names, only decides whether "1,5" alone on a line is one number or two.
Array read_csv(const std::filesystem::path& path, std::string_view text, char usual_separator, const Stated& stated);

}  // namespace mudarun::io
