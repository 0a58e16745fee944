#pragma once

#include <string>
#include <string_view>

#include "io/array_file.h"
#include "io/files.h"

namespace mudarun::io {

// The most that a sink is handed at once.
inline constexpr std::int64_t kChunkBytes = std::int64_t{4} << 20U;

struct Format {
  std::string_view extension;
  // May ignore what is stated: open_array converts the type and compares the shape.
  std::unique_ptr<ArrayFile> (*open)(const std::filesystem::path& path, const Stated& stated);
  void (*write)(const ArrayRef& array, const Append& append);
  // Why it cannot hold such an array, or nothing. Null if it holds any.
  std::string (*objection)(Type type, const Shape& shape);
};

extern const Format kNpy;
extern const Format kCsv;
extern const Format kTsv;
extern const Format kPng;
extern const Format kRaw;

// Hands `elements` of type `from` to the sink as `to`, a chunk at a time.
void send_as(std::span<const std::byte> elements, Type from, Type to, const ArrayFile::Sink& sink);

// Appends the elements as they would lie in memory as `type`.
void append_as(const ArrayRef& array, Type type, const Append& append);

// For a format that is decoded whole.
std::unique_ptr<ArrayFile> hold(Array array);

}  // namespace mudarun::io
