#include "jit/toolkit_library.h"

#include <dlfcn.h>

#include "base/error.h"
#include "jit/toolkit.h"

namespace mudarun {
namespace {

namespace fs = std::filesystem;

void* load(const fs::path& file) {
  if (file.is_relative()) {
    const fs::path folder = compile::find_toolkit().nvrtc.parent_path();
    for (const fs::path& place : {folder, folder / "../extras/CUPTI/lib64"}) {
      if (void* handle = place.is_absolute() ? dlopen((place / file).c_str(), RTLD_LAZY) : nullptr) return handle;
    }
  }
  return dlopen(file.c_str(), RTLD_LAZY);
}

}  // namespace

ToolkitLibrary::ToolkitLibrary(std::initializer_list<fs::path> files, Package package)
    : name_(std::prev(files.end())->filename()) {
  for (const fs::path& file : files) handle_ = load(file);
  if (handle_ != nullptr) return;
  throw Error(Status::RunFailed, fmt::format("cannot load {} ({}); install {}, set CUDA_HOME to a toolkit that has it, "
                                             "or put its folder on LD_LIBRARY_PATH",
                                             name_, dlerror(), package.name));
}

void* ToolkitLibrary::find(const char* function) const {
  void* address = dlsym(handle_, function);
  if (address == nullptr) throw Error(Status::RunFailed, fmt::format("this {} has no {}", name_, function));
  return address;
}

}  // namespace mudarun
