#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.h"
#include "io/format.h"
#include "io/npy.h"

namespace mudarun::io {
namespace {

constexpr std::string_view kSignature = "\x93NUMPY";
constexpr std::int64_t kLengthOffset = 8;
constexpr std::int64_t kLongestDictionary = std::int64_t{1} << 20U;

std::string_view describe_kind(char kind) {
  switch (kind) {
    case 'O': return "Python objects; save an array of numbers instead";
    case 'c':
    case 'G': return "complex numbers of an unsupported size; convert them with astype('complex128')";
    case 'S':
    case 'U': return "text; save an array of numbers instead";
    case 'M':
    case 'm': return "dates or durations; convert them with astype('int64')";
    default: return "elements of an unsupported type; convert them with astype('float64')";
  }
}

class DictionaryParser {
 public:
  DictionaryParser(const std::filesystem::path& path, std::string_view text) : path_(path), rest_(text) {}

  Layout parse() {
    std::set<std::string_view> keys;
    expect("{");
    list_until("}", [&] {
      const std::string_view key = text();
      expect(":");
      if (!keys.insert(key).second) damaged();
      value_of(key);
    });
    if (keys.size() != 3 || !trim(rest_).empty()) damaged();
    return layout_;
  }

 private:
  [[noreturn]] void damaged() const { cannot_read(path_, "its .npy header is damaged"); }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) damaged();
  }

  template <class Item>
  void list_until(std::string_view closer, Item item) {
    while (!take(closer)) {
      item();
      if (!take(",")) return expect(closer);
    }
  }

  std::string_view text() {
    take("u");  // Python 2's unicode strings
    const std::string_view mark = take("'") ? "'" : take("\"") ? "\"" : "";
    const std::size_t end = rest_.find(mark);
    if (mark.empty() || end == std::string_view::npos) damaged();
    const std::string_view inside = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return inside;
  }

  void value_of(std::string_view key) {
    if (key == "descr") {
      element_type();
    } else if (key == "fortran_order") {
      layout_.column_major = take("True");
      if (!layout_.column_major) expect("False");
    } else if (key == "shape") {
      expect("(");
      list_until(")", [&] { layout_.shape.push_back(extent()); });
    } else {
      damaged();
    }
  }

  void element_type() {
    if (take("[")) cannot_read(path_, "it holds a structured array; save each field to a file of its own");
    const std::string_view whole = text();
    const std::string_view code = whole.substr(std::min(whole.find_first_not_of("<>|="), whole.size()));
    if (code.empty()) damaged();
    const std::optional<Type> type = type_of_numpy_text(code);
    if (!type) cannot_read(path_, "its dtype {} holds {}", quote(whole), describe_kind(code[0]));
    layout_.type = *type;
    layout_.big_endian = whole[0] == '>';
  }

  std::int64_t extent() {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) cannot_read(path_, "it claims a shape that overflows");
    if (error != std::errc() || value < 0) damaged();
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2's long integers
    return value;
  }

  const std::filesystem::path& path_;
  std::string_view rest_;
  Layout layout_;
};

}  // namespace

Layout read_npy_header(const ByteSource& file) {
  const std::filesystem::path& path = file.path();
  const auto header_part = [&](std::int64_t offset, std::int64_t count) {
    if (offset + count > file.size_bytes()) cannot_read(path, "it is cut short inside its header");
    if (count > kLongestDictionary) cannot_read(path, "its .npy header is damaged");
    return file.bytes_at(offset, count);
  };

  const std::string start = file.bytes_at(0, std::min(file.size_bytes(), std::ssize(kSignature)));
  if (start.empty()) cannot_read(path, "it is empty");
  if (start.starts_with("PK")) cannot_read(path, "it is an .npz archive; rename it to end in .npz");
  if (!kSignature.starts_with(start)) cannot_read(path, "it is not a .npy file");
  const int version = static_cast<unsigned char>(header_part(std::ssize(kSignature), 2)[0]);
  if (version < 1 || version > 3) cannot_read(path, "it has .npy version {}, and only 1 to 3 are known", version);

  const Type length_type = version == 1 ? Type::U16 : Type::U32;
  const std::int64_t length =
      Scalar::read(length_type, header_part(kLengthOffset, size_bytes(length_type)).data()).as_integer();
  const std::int64_t offset = kLengthOffset + size_bytes(length_type);
  Layout layout = DictionaryParser(path, header_part(offset, length)).parse();
  layout.offset_bytes = offset + length;

  check_claimed_shape(path, "it", layout.shape);
  return layout;
}

std::string npy_header(Type type, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kRoomForFirstExtent = 21;
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", size_bytes(type) == 1 ? '|' : '<',
                  numpy_code_of(type), fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  if (!shape.empty()) dictionary.append(kRoomForFirstExtent - fmt::formatted_size("{}", shape[0]), ' ');
  dictionary.append(kAlignment - (kLengthOffset + 2 + dictionary.size() + 1) % kAlignment, ' ');
  dictionary += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(dictionary.size() % 256),
                                          static_cast<char>(dictionary.size() / 256)};
  return std::string(kSignature) + version_and_length + dictionary;
}

}  // namespace mudarun::io
