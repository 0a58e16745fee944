#pragma once

#include "io/descriptor.h"

namespace mudarun {

// While it lives, all that is written to standard output, by users' kernels too, goes to another descriptor.
class OutputDiversion {
 public:
  explicit OutputDiversion(int to);
  OutputDiversion(const OutputDiversion&) = delete;
  OutputDiversion& operator=(const OutputDiversion&) = delete;
  ~OutputDiversion();

 private:
  io::Descriptor usual_;
};

}  // namespace mudarun
