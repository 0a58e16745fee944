#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mudarun {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);

// `text` in single quotes, cut short if it would swamp a message.
std::string quote(std::string_view text);

// "; did you mean 'image'?" for the candidate that `word` most likely misspells, or nothing.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

// "1.5 GiB"
std::string format_bytes(std::int64_t bytes);

}  // namespace mudarun
