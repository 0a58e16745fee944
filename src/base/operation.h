#pragma once

#include <cstdint>
#include <string_view>

#include "base/type.h"

// Name, its function in scalar_math.h, number of operands, and the types it takes.
#define MUDARUN_OPERATIONS(X)                 \
  X(Add, op_add, 2, Any)                      \
  X(Subtract, op_subtract, 2, Numbers)        \
  X(Multiply, op_multiply, 2, Any)            \
  X(Divide, op_divide, 2, Floats)             \
  X(FloorDivide, op_floor_divide, 2, Numbers) \
  X(Modulo, op_modulo, 2, Numbers)            \
  X(Power, op_power, 2, Numbers)              \
  X(BitAnd, op_bit_and, 2, Bits)              \
  X(BitOr, op_bit_or, 2, Bits)                \
  X(BitXor, op_bit_xor, 2, Bits)              \
  X(ShiftLeft, op_shift_left, 2, Integers)    \
  X(ShiftRight, op_shift_right, 2, Integers)  \
  X(Less, op_less, 2, Any)                    \
  X(LessEqual, op_less_equal, 2, Any)         \
  X(Equal, op_equal, 2, Any)                  \
  X(NotEqual, op_not_equal, 2, Any)           \
  X(Minimum, op_minimum, 2, Any)              \
  X(Maximum, op_maximum, 2, Any)              \
  X(Arctan2, op_arctan2, 2, Floats)           \
  X(Uniform, op_uniform, 2, Integers)         \
  X(Normal, op_normal, 2, Integers)           \
  X(Negate, op_negate, 1, Numbers)            \
  X(Invert, op_invert, 1, Bits)               \
  X(Abs, op_abs, 1, Any)                      \
  X(Sign, op_sign, 1, Numbers)                \
  X(Sqrt, op_sqrt, 1, Floats)                 \
  X(Exp, op_exp, 1, Floats)                   \
  X(Log, op_log, 1, Floats)                   \
  X(Log2, op_log2, 1, Floats)                 \
  X(Log1p, op_log1p, 1, Floats)               \
  X(Sin, op_sin, 1, Floats)                   \
  X(Cos, op_cos, 1, Floats)                   \
  X(Tan, op_tan, 1, Floats)                   \
  X(Tanh, op_tanh, 1, Floats)                 \
  X(Erf, op_erf, 1, Floats)                   \
  X(Floor, op_floor, 1, Floats)               \
  X(Ceil, op_ceil, 1, Floats)                 \
  X(Round, op_round, 1, Floats)               \
  X(IsNan, op_isnan, 1, Floats)               \
  X(IsFinite, op_isfinite, 1, Floats)

namespace mudarun {

// An element-wise operation on one or two operands of one type.
enum class Operation : std::uint8_t {
#define MUDARUN_NAME(name, function, arity, domain) name,
  MUDARUN_OPERATIONS(MUDARUN_NAME)
#undef MUDARUN_NAME
};

enum class Operands : std::uint8_t { Any, Numbers, Floats, Integers, Bits };

struct OperationInfo {
  std::string_view function;
  int arity;
  Operands operands;
};

const OperationInfo& info(Operation operation);

constexpr bool is_comparison(Operation operation) {
  return operation >= Operation::Less && operation <= Operation::NotEqual;
}

Type result_type(Operation operation, Type operand);

// `b` is ignored by an operation on one operand. `out` overlaps neither.
using ElementFunction = void (*)(const void* a, const void* b, void* out, std::int64_t count);
ElementFunction element_function(Operation operation, Type operand);

}  // namespace mudarun
