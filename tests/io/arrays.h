#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "io/array_file.h"
#include "support/temp_folder.h"

namespace mudarun::test {

inline Array make_array(Type type, const Shape& shape, const std::vector<double>& values) {
  Array array(type, shape);
  for (std::size_t i = 0; i < values.size(); ++i)
    Scalar::of(values[i]).to(type).write(array->data + i * size_bytes(type));
  return array;
}

inline Array load(const std::filesystem::path& path, const Stated& stated = {}) {
  const auto file = open_array(path, stated);
  Array array(file->type(), file->shape());
  file->read_into(array->data);
  return array;
}

// "f32 [2]: 1 2.5"
inline std::string describe(const Array& array) {
  std::string text = fmt::format("{} {}:", name_of(array->type), format_shape(array->shape));
  for (std::int64_t i = 0; i < array->count(); ++i) text += " " + format_scalar(array->at(i));
  return text;
}

inline std::string without_folder(const TempFolder& folder, std::string text) {
  const std::string prefix = folder.path() / "";
  for (std::size_t at = 0; (at = text.find(prefix)) != std::string::npos;) text.erase(at, prefix.size());
  return text;
}

// "exit 2: message" for what `work` throws, with the folder left out of the paths.
template <class Work>
std::string error_of(const TempFolder& folder, Work work) {
  try {
    work();
  } catch (const Error& error) {
    return without_folder(folder, fmt::format("exit {}: {}", static_cast<int>(error.status()), error.what()));
  }
  return "no error";
}

// The array in a file of this name and contents, or the error.
inline std::string outcome(const std::string& name, std::string_view contents, const Stated& stated = {}) {
  const TempFolder folder;
  std::string loaded;
  const std::string error = error_of(folder, [&] { loaded = describe(load(folder.write(name, contents), stated)); });
  return loaded.empty() ? error : loaded;
}

}  // namespace mudarun::test
