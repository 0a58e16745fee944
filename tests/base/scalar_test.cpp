#include "base/scalar.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace mudarun;

TEST_CASE("every_half_survives_a_trip_through_f32_and_through_its_text") {
  int changed = 0;
  for (const Type type : {Type::F16, Type::BF16}) {
    for (std::uint64_t bits = 0; bits < 65536; ++bits) {
      const Scalar half{type, bits};
      if (std::isnan(half.as_double())) continue;
      changed += half.to(Type::F32).to(type) == half ? 0 : 1;
      changed += Scalar::of(std::stod(format_scalar(half))).to(type) == half ? 0 : 1;
    }
  }
  CHECK(changed == 0);
}

TEST_CASE("f64_rounds_to_a_half_once") {
  CHECK(Scalar::of(2049.0).to(Type::F16).as_double() == 2048);
  CHECK(Scalar::of(2049.0000001).to(Type::F16).as_double() == 2050);
  CHECK(Scalar::of(257.00000001).to(Type::BF16).as_double() == 258);
  CHECK(std::isinf(Scalar::of(65520.0).to(Type::F16).as_double()));
}

TEST_CASE("float_to_integer_saturates") {
  CHECK(format_scalar(Scalar::of(1e30).to(Type::U64)) == "18446744073709551615");
  CHECK(format_scalar(Scalar::of(-1e30).to(Type::I8)) == "-128");
  CHECK(format_scalar(Scalar::of(-1.9).to(Type::U32)) == "0");
  CHECK(format_scalar(Scalar::of(std::nan("")).to(Type::I64)) == "0");
}

TEST_CASE("types_promote_as_in_numpy") {
  CHECK(promote(Type::I8, Type::U8) == Type::I16);
  CHECK(promote(Type::U8, Type::I32) == Type::I32);
  CHECK(promote(Type::I64, Type::U64) == Type::F64);
  CHECK(promote(Type::I16, Type::F16) == Type::F32);
  CHECK(promote(Type::I32, Type::F32) == Type::F64);
}
