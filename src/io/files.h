#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace mudarun {

// Nothing unless `path` is a regular file that can be read.
std::optional<std::string> read_bytes(const std::filesystem::path& path);

// A text file as UTF-8 with "\n" line ends and no byte order mark, whichever way it was saved.
// Throws Status::BadInput if it cannot be read or is larger than `most_bytes`.
std::string read_text(const std::filesystem::path& path, std::size_t most_bytes);

// Appends to the file being written.
using Append = std::function<void(std::string_view)>;

// Writes a file whole or not at all, making its folder if need be: an earlier file stays as it is until `produce` has
// returned, and a process that is killed leaves nothing behind. Throws Status::RunFailed if the system refuses.
void write_file(const std::filesystem::path& path, const std::function<void(const Append&)>& produce);
void write_file(const std::filesystem::path& path, std::string_view contents);

// Throws as write_file would if it is already plain that the file's folder cannot be made or written to.
void check_writable(const std::filesystem::path& path);

}  // namespace mudarun
