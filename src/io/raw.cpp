#include "io/format.h"
#include "io/stored_array.h"

namespace mudarun::io {
namespace {

std::unique_ptr<ArrayFile> open_raw(const std::filesystem::path& path, const Stated& stated) {
  InputFile file(path);
  if (!stated.type || !stated.shape) cannot_read(path, "a .bin file has no header, so state its 'type' and 'shape'");
  const std::int64_t needed = count_of(*stated.shape) * size_bytes(*stated.type);
  if (file.size_bytes() != needed) {
    cannot_read(path, "it holds {} bytes, but {} {} takes {}", file.size_bytes(), name_of(*stated.type),
                format_shape(*stated.shape), needed);
  }
  return stored_array(std::move(file), {*stated.type, *stated.shape});
}

void write_raw(const ArrayRef& array, const Append& append) { append_as(array, array.type, append); }

}  // namespace

const Format kRaw = {".bin", open_raw, write_raw, nullptr};

}  // namespace mudarun::io
