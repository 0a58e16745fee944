#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

#include <algorithm>
#include <climits>

#include "base/text.h"
#include "io/colour_map.h"
#include "io/format.h"
#include "io/input_file.h"

namespace mudarun::io {
namespace {

constexpr std::string_view kSignature = "\x89PNG\r\n\x1A\n";
// stb counts bytes in an int, and doubles its buffers as they grow.
constexpr std::int64_t kMostPixelBytes = std::int64_t{1} << 29U;
constexpr std::int64_t kMostChannels = 4;

std::uint32_t big_endian_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(offset, 4)) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

void check_claimed_size(const std::filesystem::path& path, std::string_view header, std::size_t file_bytes) {
  constexpr double kBestCompression = 1032;
  const std::uint32_t width = big_endian_at(header, 0);
  const std::uint32_t height = big_endian_at(header, 4);
  const int bits = static_cast<unsigned char>(header[8]);
  const int channels = header[9] == 2 ? 3 : header[9] == 4 ? 2 : header[9] == 6 ? 4 : 1;
  if (1.0 * width * height * channels * bits / 8 > kBestCompression * static_cast<double>(file_bytes)) {
    cannot_read(path, "its header claims {} by {} pixels, far more than its {} can hold", width, height,
                format_bytes(static_cast<std::int64_t>(file_bytes)));
  }
}

// stb checks no checksum, so it would decode a damaged file to wrong pixels, and it allocates what the header claims.
void check_chunks(const std::filesystem::path& path, std::string& bytes) {
  constexpr std::size_t kFrameBytes = 12;  // a length and a name before the data, and a checksum after
  constexpr std::size_t kHeaderBytes = 13;
  if (bytes.starts_with("\xFF\xD8\xFF")) cannot_read(path, "it is a JPEG picture; convert it to PNG");
  if (!bytes.starts_with(kSignature)) cannot_read(path, "it is not a PNG file");
  for (std::size_t at = kSignature.size();;) {
    const std::string_view chunk = std::string_view(bytes).substr(at);
    const std::size_t length = big_endian_at(chunk, 0);
    if (chunk.size() < kFrameBytes + length) cannot_read(path, "it is cut short");
    const std::string_view name = chunk.substr(4, 4);
    if (name == "IHDR" && length == kHeaderBytes) check_claimed_size(path, chunk.substr(8), bytes.size());
    if (stbiw__crc32(reinterpret_cast<unsigned char*>(&bytes[at + 4]), static_cast<int>(length + 4)) !=
        big_endian_at(chunk, 8 + length)) {
      cannot_read(path, "it is damaged: the chunk at byte {} fails its checksum", at);
    }
    if (name == "IEND") return;
    at += kFrameBytes + length;
  }
}

std::unique_ptr<ArrayFile> open_png(const std::filesystem::path& path, const Stated& stated) {
  std::string bytes = InputFile(path).read_all(INT_MAX);
  check_chunks(path, bytes);
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  const bool wide = stbi_is_16_bit_from_memory(data, size) != 0;
  int width = 0;
  int height = 0;
  int channels = 0;
  const std::unique_ptr<void, void (*)(void*)> pixels(
      wide ? static_cast<void*>(stbi_load_16_from_memory(data, size, &width, &height, &channels, 0))
           : stbi_load_from_memory(data, size, &width, &height, &channels, 0),
      stbi_image_free);
  if (!pixels) {
    const char* reason = stbi_failure_reason();
    cannot_read(path, "it cannot be decoded: {}", reason != nullptr ? reason : "Corrupt PNG");
  }
  Shape shape = {height, width, channels};
  if (channels == 1 && stated.shape != shape) shape.pop_back();
  Array array(wide ? Type::U16 : Type::U8, shape);
  std::copy_n(static_cast<const std::byte*>(pixels.get()), array->bytes(), array->data);
  return hold(std::move(array));
}

void write_png(const ArrayRef& array, const Append& append) {
  if (array.type != Type::U8) return write_png(*colour_map(array), append);
  const int channels = array.shape.size() == 3 ? static_cast<int>(array.shape[2]) : 1;
  int size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> encoded(
      stbi_write_png_to_mem(reinterpret_cast<const unsigned char*>(array.data), 0, static_cast<int>(array.shape[1]),
                            static_cast<int>(array.shape[0]), channels, &size),
      free);
  if (!encoded) throw std::bad_alloc();
  append({reinterpret_cast<const char*>(encoded.get()), static_cast<std::size_t>(size)});
}

std::string png_objection(Type type, const Shape& shape) {
  if (shape.size() != 2 && !(shape.size() == 3 && type == Type::U8 && shape[2] <= kMostChannels)) {
    return "a picture is a 2-D buffer, or u8 [height, width, channels] with 1 to 4 channels";
  }
  if (count_of(shape) == 0) return "a picture needs at least one pixel";
  if (count_of(shape) * (type == Type::U8 ? 1 : 3) > kMostPixelBytes ||
      std::max(shape[0], shape[1]) > STBI_MAX_DIMENSIONS / kMostChannels) {
    return fmt::format("the limit for a picture is {} of pixels, and {} on a side; save a view with steps, or use .npy",
                       format_bytes(kMostPixelBytes), STBI_MAX_DIMENSIONS / kMostChannels);
  }
  return {};
}

}  // namespace

const Format kPng = {".png", open_png, write_png, png_objection};

}  // namespace mudarun::io
