#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "base/log.h"

// NAME_fuzz.cpp includes this and defines fuzz(); NAME.dict, if there is one, holds its tokens and first inputs.
namespace mudarun::test {

// May throw an Error that refuses bad input. Any other exception, a crash or a hang is a finding.
void fuzz(std::string_view input);

}  // namespace mudarun::test

// NOLINTNEXTLINE(misc-definitions-in-headers): each fuzzer is one source file
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mudarun::log::set_level(mudarun::log::Level::Quiet);
  try {
    mudarun::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const mudarun::Error& error) {
    if (error.status() != mudarun::Status::BadInput) throw;
  }
  return 0;
}
