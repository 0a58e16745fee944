#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <memory>
#include <string_view>

#include "jit/toolkit_library.h"
#include "routines/cuda/libraries.h"
#include "routines/operands.h"

namespace mudarun::routines {

// A function of cuBLAS or cuSOLVER that has a form for each type. The forms differ only in what their pointers point
// to, so the one for f64 gives the signature, and each pointer to elements is cast by `elements`.
template <class ForDouble>
ForDouble* typed_function(const ToolkitLibrary& library, std::string_view prefix, const Matrices& a,
                          std::string_view name) {
  const char letter = (a.complex ? "CZ" : "SD")[a.type == Type::F64 ? 1 : 0];
  return reinterpret_cast<ForDouble*>(library.find(fmt::format("{}{}{}", prefix, letter, name).c_str()));
}

inline double* elements(void* address) { return static_cast<double*>(address); }

// The batched functions give each matrix a block or less, so larger matrices go one after another.
inline bool is_batched(const Matrices& a) { return a.count > 1 && a.rows <= 512; }
inline int batch_of(const Matrices& a) { return static_cast<int>(a.count); }

// The address of each matrix, in device memory, as the batched functions want them.
double** upload_addresses(const Matrices& matrices, DeviceServices& services);

// One call's use of the device's cuBLAS handle.
class Cublas {
 public:
  // What NVIDIA advises for Hopper.
  static constexpr std::size_t kFullWorkspaceBytes = std::size_t{32} << 20U;

  // The call's workspace is its own, since calls may run side by side. It has none until it takes one.
  explicit Cublas(DeviceServices& services);
  // With a workspace that grows with the work.
  Cublas(DeviceServices& services, double multiplications);

  // The most that this call may take.
  std::size_t largest_workspace() const;
  void take_workspace(DeviceServices& services, std::size_t bytes);
  void* workspace() const;

  cublasHandle_t handle() const;
  // The handle, set to this call's workspace and to the stream.
  cublasHandle_t on(void* stream) const;
  void check(cublasStatus_t status) const;
  const ToolkitLibrary& library() const;

  template <class ForDouble>
  ForDouble* function(const Matrices& a, std::string_view name) const {
    return typed_function<ForDouble>(library(), "cublas", a, name);
  }

 private:
  struct Handle;
  struct Workspace;

  std::shared_ptr<Handle> handle_;
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace mudarun::routines
