#include "io/colour_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "io/format.h"

namespace mudarun::io {
namespace {

using Colour = std::array<std::uint8_t, 3>;

constexpr Colour kGrey = {128, 128, 128};
constexpr std::array<Colour, 9> kViridis = {{{68, 1, 84},
                                             {71, 45, 123},
                                             {59, 82, 139},
                                             {44, 114, 142},
                                             {33, 145, 140},
                                             {40, 174, 128},
                                             {94, 201, 98},
                                             {173, 220, 48},
                                             {253, 231, 37}}};

Colour colour_at(double fraction) {
  const double position = fraction * (kViridis.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), kViridis.size() - 2);
  Colour colour{};
  for (std::size_t k = 0; k < colour.size(); ++k) {
    const double level = std::lerp(kViridis[below][k], kViridis[below + 1][k], position - static_cast<double>(below));
    colour[k] = static_cast<std::uint8_t>(std::lround(level));
  }
  return colour;
}

template <class Visit>
void for_each_value(const ArrayRef& array, Visit visit) {
  send_as({array.data, array.data + array.bytes()}, array.type, Type::F64, [&](std::span<const std::byte> chunk) {
    for (const double value : std::span(reinterpret_cast<const double*>(chunk.data()), chunk.size() / sizeof(double))) {
      visit(value);
    }
  });
}

}  // namespace

Array colour_map(const ArrayRef& values) {
  double low = std::numeric_limits<double>::max();
  double high = -low;
  for_each_value(values, [&](double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  });
  // Halved, so that the widest range does not overflow.
  const double range = high / 2 - low / 2;

  Shape shape = values.shape;
  shape.push_back(std::ssize(kGrey));
  Array picture(Type::U8, shape);
  auto* next = reinterpret_cast<std::uint8_t*>(picture->data);
  for_each_value(values, [&](double value) {
    const double fraction = std::isinf(value) ? (value > 0 ? 1 : 0) : range > 0 ? (value / 2 - low / 2) / range : 0;
    const Colour colour = std::isnan(value) ? kGrey : colour_at(fraction);
    next = std::copy(colour.begin(), colour.end(), next);
  });
  return picture;
}

}  // namespace mudarun::io
