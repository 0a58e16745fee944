#include "io/format.h"

#include <algorithm>

#include "base/convert.h"

namespace mudarun::io {
namespace {

std::span<const std::byte> bytes_of(const ArrayRef& array) { return {array.data, array.data + array.bytes()}; }

class HeldArray final : public ArrayFile {
 public:
  explicit HeldArray(Array array) : array_(std::move(array)) {}

  Type type() const override { return array_->type; }
  const Shape& shape() const override { return array_->shape; }
  void read(const Sink& sink) const override { send_as(bytes_of(*array_), type(), type(), sink); }

 private:
  Array array_;
};

}  // namespace

void send_as(std::span<const std::byte> elements, Type from, Type to, const ArrayFile::Sink& sink) {
  const std::int64_t total = std::ssize(elements) / size_bytes(from);
  const std::int64_t step = std::min(total, kChunkBytes / size_bytes(to));
  std::vector<std::byte> converted(from == to ? 0 : step * size_bytes(to));
  for (std::int64_t first = 0; first < total; first += step) {
    const std::int64_t count = std::min(step, total - first);
    const std::byte* data = elements.data() + first * size_bytes(from);
    if (from != to) {
      converter(from, to)(data, converted.data(), count);
      data = converted.data();
    }
    sink({data, data + count * size_bytes(to)});
  }
}

void append_as(const ArrayRef& array, Type type, const Append& append) {
  send_as(bytes_of(array), array.type, type, [&](std::span<const std::byte> chunk) {
    append({reinterpret_cast<const char*>(chunk.data()), chunk.size()});
  });
}

std::unique_ptr<ArrayFile> hold(Array array) { return std::make_unique<HeldArray>(std::move(array)); }

}  // namespace mudarun::io
