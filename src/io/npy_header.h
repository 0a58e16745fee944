#pragma once

#include <string>

#include "io/stored_array.h"

// What a .npy file holds before its elements: a signature, a version, a length and a Python dictionary.
namespace mudarun::io {

Layout read_npy_header(const InputFile& file);

// The bytes that numpy.save writes. NumPy has no bf16.
std::string npy_header(Type type, const Shape& shape);

}  // namespace mudarun::io
