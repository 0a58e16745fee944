#include "base/type.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace mudarun {
namespace {

constexpr std::array<std::string_view, kAllTypes.size()> kNames = {
    "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64", "c64", "c128"};
constexpr std::array<std::string_view, kAllTypes.size()> kNumpyNames = {
    "bool",   "int8",    "uint8",    "int16",   "uint16",  "int32",     "uint32",    "int64",
    "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};

struct NumpySpellings {
  Type type;
  std::string_view letters;
  std::string_view other_names;  // with spaces between
};

constexpr std::array<NumpySpellings, 14> kNumpySpellings = {{
    {Type::Bool, "?", "bool_ bool8"},
    {Type::I8, "b", "byte"},
    {Type::U8, "B", "ubyte"},
    {Type::I16, "h", "short"},
    {Type::U16, "H", "ushort"},
    {Type::I32, "i", "intc"},
    {Type::U32, "I", "uintc"},
    {Type::I64, "lqnp", "int int_ intp long longlong"},
    {Type::U64, "LQNP", "uint uintp ulong ulonglong"},
    {Type::F16, "e", "half"},
    {Type::F32, "f", "single"},
    {Type::F64, "d", "double float float_"},
    {Type::C64, "F", "csingle"},
    {Type::C128, "D", "cdouble complex complex_"},
}};

}  // namespace

std::string_view name_of(Type type) { return kNames[static_cast<std::size_t>(type)]; }
std::string_view numpy_name_of(Type type) { return kNumpyNames[static_cast<std::size_t>(type)]; }

std::string numpy_code_of(Type type) {
  const char kind = type == Type::Bool  ? 'b'
                    : is_complex(type)  ? 'c'
                    : is_float(type)    ? 'f'
                    : is_unsigned(type) ? 'u'
                                        : 'i';
  return kind + std::to_string(size_bytes(type));
}

std::optional<Type> parse_type(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const Type type : kAllTypes) {
    if (lower == name_of(type) || lower == numpy_name_of(type)) return type;
  }
  return std::nullopt;
}

std::optional<Type> type_of_numpy_name(std::string_view name) {
  static const std::map<std::string, Type, std::less<>> kByName = [] {
    std::map<std::string, Type, std::less<>> all;
    for (const NumpySpellings& each : kNumpySpellings) {
      all.emplace(numpy_name_of(each.type), each.type);
      for (const std::string& other : split(each.other_names, ' ')) all.emplace(other, each.type);
    }
    return all;
  }();
  const auto found = kByName.find(name);
  return found != kByName.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Type> type_of_numpy_text(std::string_view text) {
  for (const NumpySpellings& each : kNumpySpellings) {
    const bool is_letter = text.size() == 1 && each.letters.find(text) != std::string_view::npos;
    if (is_letter || text == numpy_code_of(each.type)) return each.type;
  }
  return type_of_numpy_name(text);
}

Type promote(Type a, Type b) {
  if (is_complex(a) || is_complex(b)) return complex_type(promote(part_type(a), part_type(b)));
  const Type low = std::min(compute_type(a), compute_type(b));
  const Type high = std::max(compute_type(a), compute_type(b));
  if (low == high || low == Type::Bool || high == Type::F64) return high;
  if (high == Type::F32) return size_bytes(low) <= 2 ? Type::F32 : Type::F64;
  if (is_unsigned(low) || !is_unsigned(high)) return high;
  // A signed type meets an unsigned one at least as wide.
  return high == Type::U8 ? Type::I16 : high == Type::U16 ? Type::I32 : high == Type::U32 ? Type::I64 : Type::F64;
}

}  // namespace mudarun
