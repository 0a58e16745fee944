#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mudarun {

// Buffers, Scalars and the loop IR have real types only: see base/complex.h.
enum class Type : std::uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64, C64, C128 };

inline constexpr std::array kAllTypes = {Type::Bool, Type::I8,  Type::U8,  Type::I16, Type::U16,
                                         Type::I32,  Type::U32, Type::I64, Type::U64, Type::F16,
                                         Type::BF16, Type::F32, Type::F64, Type::C64, Type::C128};

inline constexpr std::span kRealTypes(kAllTypes.begin(), kAllTypes.end() - 2);

std::string_view name_of(Type type);
std::string_view numpy_name_of(Type type);
// "f4"
std::string numpy_code_of(Type type);

// Accepts our names and NumPy's, in any letter case.
std::optional<Type> parse_type(std::string_view name);
// Of any name that NumPy or Python has for a type on a 64-bit Linux: float32, single, int.
std::optional<Type> type_of_numpy_name(std::string_view name);
// Of all that numpy.dtype takes, without a byte order: those names, and codes such as "f4" and "d".
std::optional<Type> type_of_numpy_text(std::string_view text);

constexpr std::int64_t size_bytes(Type type) {
  constexpr std::array<std::int64_t, kAllTypes.size()> kSizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 8, 16};
  return kSizes[static_cast<std::size_t>(type)];
}

constexpr bool is_complex(Type type) { return type == Type::C64 || type == Type::C128; }
constexpr bool is_float(Type type) { return type >= Type::F16 && type <= Type::F64; }
constexpr bool is_half(Type type) { return type == Type::F16 || type == Type::BF16; }
constexpr bool is_integer(Type type) { return type >= Type::I8 && type <= Type::U64; }
constexpr bool is_unsigned(Type type) {
  return type == Type::U8 || type == Type::U16 || type == Type::U32 || type == Type::U64;
}

// The type that arithmetic on stored values of `type` is done in.
constexpr Type compute_type(Type type) { return is_half(type) ? Type::F32 : type; }
// The type of 32 or 64 bits that holds every value of a real type.
constexpr Type widened(Type type) { return size_bytes(type) >= 4 ? type : is_float(type) ? Type::F32 : Type::I32; }

// The type of a value's real and imaginary parts; a real type is its own.
constexpr Type part_type(Type type) { return type == Type::C64 ? Type::F32 : type == Type::C128 ? Type::F64 : type; }
// The narrowest complex type that NumPy converts `type` to.
constexpr Type complex_type(Type type) {
  return part_type(type) == Type::F32 || size_bytes(type) <= 2 ? Type::C64 : Type::C128;
}

// NumPy's common type of two arrays, with 16-bit floats computing as f32.
Type promote(Type a, Type b);

}  // namespace mudarun
