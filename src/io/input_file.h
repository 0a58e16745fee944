#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "base/error.h"
#include "io/descriptor.h"

namespace mudarun::io {

template <class... Args>
[[noreturn]] void cannot_read(const std::filesystem::path& path, fmt::format_string<Args...> reason, Args&&... args) {
  fail({}, "cannot read '{}': {}", path.string(), fmt::format(reason, std::forward<Args>(args)...));
}

class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  // Refuses a pipe or a device, which has no size.
  std::int64_t size_bytes() const;
  void read_at(std::int64_t offset, std::span<std::byte> into) const;
  std::string read_at(std::int64_t offset, std::int64_t count) const;
  // Works on a pipe too.
  std::string read_all(std::size_t most_bytes);

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
  std::int64_t size_bytes_ = -1;
};

}  // namespace mudarun::io
