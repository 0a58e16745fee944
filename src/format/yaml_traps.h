#pragma once

#include <string>

#include "base/source.h"

// What YAML reads otherwise than its writer meant, explained.
namespace mudarun {

// Reports the YAML library's complaint with the likely cause.
[[noreturn]] void fail_on_syntax(Location where, const std::string& complaint);

// Each throws if YAML has misread the scalar without complaint.
void check_plain_scalar(const Text& scalar, bool in_braces, bool is_key);
void check_quoted_scalar(const Text& scalar);

// Throws if YAML has joined lines so that a comment takes in those below it.
void check_folded_comments(const Text& statements);

// For statements that do not parse: throws if that is because YAML has joined their lines.
void check_folded_statements(const Text& statements);

}  // namespace mudarun
