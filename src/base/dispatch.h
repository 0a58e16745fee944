#pragma once

#include <utility>

#include "base/scalar_math.h"
#include "base/type.h"

namespace mudarun {

// Calls `visit` with a zero of the C++ type that stores `type`.
template <class Visit>
decltype(auto) dispatch(Type type, Visit&& visit) {
  switch (type) {
    case Type::Bool: return visit(bool{});
    case Type::I8: return visit(math::i8{});
    case Type::U8: return visit(math::u8{});
    case Type::I16: return visit(math::i16{});
    case Type::U16: return visit(math::u16{});
    case Type::I32: return visit(math::i32{});
    case Type::U32: return visit(math::u32{});
    case Type::I64: return visit(math::i64{});
    case Type::U64: return visit(math::u64{});
    case Type::F16: return visit(math::f16{});
    case Type::BF16: return visit(math::bf16{});
    case Type::F32: return visit(math::f32{});
    case Type::F64: break;
  }
  return visit(math::f64{});
}

}  // namespace mudarun
