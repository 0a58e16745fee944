#include "base/scalar.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cstring>

#include "base/convert.h"
#include "base/dispatch.h"

namespace mudarun {
namespace {

static_assert(std::endian::native == std::endian::little, "a Scalar keeps its value in the low bytes");

double fewest_digits(Scalar half) {
  double rounded = 0;
  for (int digits = 1; digits <= 5; ++digits) {
    const std::string text = fmt::format("{:.{}g}", half.as_double(), digits);
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (Scalar::of(rounded).to(half.type) == half) break;
  }
  return rounded;
}

}  // namespace

Scalar Scalar::read(Type type, const void* address) {
  Scalar value{type};
  std::memcpy(&value.bits, address, static_cast<std::size_t>(size_bytes(type)));
  return value;
}

Scalar Scalar::of(std::int64_t value) { return read(Type::I64, &value); }
Scalar Scalar::of(double value) { return read(Type::F64, &value); }

void Scalar::write(void* address) const { std::memcpy(address, &bits, static_cast<std::size_t>(size_bytes(type))); }

Scalar Scalar::to(Type target) const {
  alignas(8) std::array<std::byte, 8> from{};
  alignas(8) std::array<std::byte, 8> converted{};
  write(from.data());
  converter(type, target)(from.data(), converted.data(), 1);
  return read(target, converted.data());
}

double Scalar::as_double() const { return std::bit_cast<double>(to(Type::F64).bits); }
std::int64_t Scalar::as_integer() const { return static_cast<std::int64_t>(to(Type::I64).bits); }

std::string format_scalar(Scalar value) {
  if (is_float(value.type) && std::isnan(value.as_double())) return "nan";
  return dispatch(value.type, [&]<class T>(T typed) {
    if constexpr (math::kHalf<T>) {
      const double exact = value.as_double();
      return fmt::format("{}", exact == std::trunc(exact) && std::abs(exact) < 1e5 ? exact : fewest_digits(value));
    } else {
      value.write(&typed);
      return fmt::format("{}", typed);
    }
  });
}

}  // namespace mudarun
