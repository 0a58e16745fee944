#include "base/log.h"
#include "base/text.h"
#include "io/format.h"
#include "io/npy_header.h"

namespace mudarun::io {
namespace {

std::unique_ptr<ArrayFile> open_npy(const std::filesystem::path& path, const Stated& /*stated*/) {
  InputFile file(path);
  Layout layout = read_npy_header(file);
  const std::int64_t needed = count_of(layout.shape) * size_bytes(layout.type);
  const std::int64_t held = file.size_bytes() - layout.offset_bytes;
  if (held < needed) {
    cannot_read(path, "it is cut short: its header claims {} {}, which takes {} bytes, but only {} follow",
                name_of(layout.type), format_shape(layout.shape), needed, held);
  }
  // numpy.save can append arrays to one file, and numpy.load then reads the first.
  if (held > needed) {
    log::warn(
        fmt::format("'{}' has {} after its array, which are not read", path.string(), format_bytes(held - needed)));
  }
  return stored_array(std::move(file), std::move(layout));
}

void write_npy(const ArrayRef& array, const Append& append) {
  const Type type = array.type == Type::BF16 ? Type::F32 : array.type;
  append(npy_header(type, array.shape));
  append_as(array, type, append);
}

}  // namespace

const Format kNpy = {".npy", open_npy, write_npy, nullptr};

}  // namespace mudarun::io
