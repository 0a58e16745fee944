#pragma once

#include <string>

namespace mudarun {

// A JSON Schema of graph files, for editors. It checks their form; names, types and shapes are left to `check`.
std::string schema_text();

}  // namespace mudarun
