#include "io/array_file.h"

#include <algorithm>
#include <array>
#include <new>

#include "base/error.h"
#include "base/text.h"
#include "io/format.h"
#include "io/input_file.h"

namespace mudarun {
namespace {

constexpr std::array kFormats = {&io::kNpy, &io::kCsv, &io::kTsv, &io::kPng, &io::kRaw};

const io::Format& format_of(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().string());
  std::vector<std::string> known;
  for (const io::Format* format : kFormats) {
    if (name.ends_with(format->extension)) return *format;
    known.emplace_back(format->extension);
  }
  fail({}, "cannot tell the format of '{}': its name must end in one of {}", path.string(), join(known, ", "));
}

class Converted final : public ArrayFile {
 public:
  Converted(std::unique_ptr<ArrayFile> file, Type type) : file_(std::move(file)), type_(type) {}

  Type type() const override { return type_; }
  const Shape& shape() const override { return file_->shape(); }
  void read(const Sink& sink) const override {
    file_->read([&](std::span<const std::byte> chunk) { io::send_as(chunk, file_->type(), type_, sink); });
  }

 private:
  std::unique_ptr<ArrayFile> file_;
  Type type_;
};

}  // namespace

void ArrayFile::read_into(std::byte* data) const {
  read([&](std::span<const std::byte> chunk) { data = std::copy(chunk.begin(), chunk.end(), data); });
}

std::unique_ptr<ArrayFile> open_array(const std::filesystem::path& path, const Stated& stated) {
  std::unique_ptr<ArrayFile> file;
  try {
    file = format_of(path).open(path, stated);
  } catch (const std::bad_alloc&) {
    io::cannot_read(path, "there is not enough memory to decode it");
  }
  if (stated.shape && *stated.shape != file->shape()) {
    fail({}, "'{}' has shape {}, but {} is needed", path.string(), format_shape(file->shape()),
         format_shape(*stated.shape));
  }
  if (stated.type && *stated.type != file->type()) return std::make_unique<Converted>(std::move(file), *stated.type);
  return file;
}

void check_savable(const std::filesystem::path& path, Type type, const Shape& shape) {
  const io::Format& format = format_of(path);
  if (format.objection == nullptr) return;
  if (const std::string objection = format.objection(type, shape); !objection.empty()) {
    fail({}, "cannot save {} {} to '{}': {}", name_of(type), format_shape(shape), path.string(), objection);
  }
}

void save_array(const std::filesystem::path& path, const ArrayRef& array) {
  check_savable(path, array.type, array.shape);
  write_file(path, [&](const Append& append) { format_of(path).write(array, append); });
}

}  // namespace mudarun
