#include "toolkit_library.h"

#include <dlfcn.h>

#include "base/error.h"
#include "compile/toolkit.h"

namespace mudarun::kernels {

ToolkitLibrary::ToolkitLibrary(std::initializer_list<std::string> files) : name_(*std::prev(files.end())) {
  const std::filesystem::path folder = compile::find_toolkit().nvrtc.parent_path();
  for (const std::string& file : files) {
    handle_ = dlopen((folder / file).c_str(), RTLD_LAZY);
    if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_LAZY);
  }
  if (handle_ != nullptr) return;
  throw Error(Status::RunFailed,
              fmt::format("cannot load {} ({}); install the CUDA Toolkit 13, or set CUDA_HOME to its folder", name_,
                          dlerror()));
}

void* ToolkitLibrary::find(const char* function) const {
  void* address = dlsym(handle_, function);
  if (address == nullptr) throw Error(Status::RunFailed, fmt::format("this {} has no {}", name_, function));
  return address;
}

cudaDataType data_type(Type type) {
  switch (type) {
    case Type::F16: return CUDA_R_16F;
    case Type::BF16: return CUDA_R_16BF;
    case Type::F32: return CUDA_R_32F;
    default: return CUDA_R_64F;
  }
}

}  // namespace mudarun::kernels
