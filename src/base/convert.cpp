#include "base/convert.h"

#include "base/dispatch.h"

namespace mudarun {
namespace {

template <class From, class To>
void convert_all(const void* from, void* to, std::int64_t count) {
  const auto* source = static_cast<const From*>(from);
  auto* target = static_cast<To*>(to);
  for (std::int64_t i = 0; i < count; ++i) target[i] = math::convert<To>(source[i]);
}

}  // namespace

Converter converter(Type from, Type to) {
  return dispatch(from, [to]<class From>(From) {
    return dispatch(to, []<class To>(To) -> Converter { return convert_all<From, To>; });
  });
}

}  // namespace mudarun
