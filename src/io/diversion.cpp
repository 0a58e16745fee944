#include "io/diversion.h"

#include <fcntl.h>

#include <cstdio>

namespace mudarun {
namespace {

void send_output_to(int descriptor) {
  static_cast<void>(std::fflush(stdout));
  dup2(descriptor, STDOUT_FILENO);
}

}  // namespace

OutputDiversion::OutputDiversion(int to) : usual_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) { send_output_to(to); }
OutputDiversion::~OutputDiversion() { send_output_to(usual_.number()); }

}  // namespace mudarun
