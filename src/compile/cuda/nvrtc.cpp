#include "compile/cuda/nvrtc.h"

#include <dlfcn.h>
#include <nvrtc.h>

#include <memory>

#include "base/error.h"

namespace mudarun::compile {
namespace {

namespace fs = std::filesystem;

class Library {
 public:
  explicit Library(const fs::path& path) : handle_(path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY)) {
    if (handle_ != nullptr) return;
    throw Error(Status::RunFailed,
                fmt::format("cannot load NVRTC ({}); install the CUDA Toolkit 13, or set CUDA_HOME to its folder",
                            path.empty() ? "libnvrtc.so.13 was not found" : dlerror()));
  }

  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) throw Error(Status::RunFailed, fmt::format("this NVRTC has no {}", name));
    return reinterpret_cast<Function*>(function);
  }

 private:
  void* handle_;
};

#define MUDARUN_NVRTC(name) library.find<decltype(name)>(#name)

// NVRTC asks the loader for its builtins by name, which finds them off the loader's path only if they are loaded.
void load_builtins(const Library& library, const fs::path& folder) {
  int major = 0;
  int minor = 0;
  MUDARUN_NVRTC(nvrtcVersion)(&major, &minor);
  dlopen((folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_LAZY);
}

std::string fetch(nvrtcProgram program, decltype(nvrtcGetPTXSize)* get_size, decltype(nvrtcGetPTX)* get) {
  std::size_t size = 0;
  if (get_size(program, &size) != NVRTC_SUCCESS) return {};
  std::string bytes(size, '\0');
  return size > 0 && get(program, bytes.data()) == NVRTC_SUCCESS ? bytes : std::string();
}

std::string without_terminator(std::string text) {
  if (text.ends_with('\0')) text.pop_back();
  return text;
}

}  // namespace

NvrtcResult run_nvrtc(const fs::path& library_path, const NvrtcJob& job) {
  const Library library(library_path);
  load_builtins(library, library_path.parent_path());

  nvrtcProgram program = nullptr;
  nvrtcResult status =
      MUDARUN_NVRTC(nvrtcCreateProgram)(&program, job.source.c_str(), job.file_name.c_str(), 0, nullptr, nullptr);
  const auto describe = MUDARUN_NVRTC(nvrtcGetErrorString);
  if (status != NVRTC_SUCCESS) throw Error(Status::RunFailed, fmt::format("cannot start NVRTC: {}", describe(status)));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            MUDARUN_NVRTC(nvrtcDestroyProgram));

  for (const std::string& name : job.names) MUDARUN_NVRTC(nvrtcAddNameExpression)(program, name.c_str());
  std::vector<const char*> options;
  options.reserve(job.options.size());
  for (const std::string& option : job.options) options.push_back(option.c_str());
  status = MUDARUN_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());

  NvrtcResult result;
  result.log =
      without_terminator(fetch(program, MUDARUN_NVRTC(nvrtcGetProgramLogSize), MUDARUN_NVRTC(nvrtcGetProgramLog)));
  if (status != NVRTC_SUCCESS) {
    if (result.log.empty()) result.log = describe(status);
    return result;
  }
  result.ptx = without_terminator(fetch(program, MUDARUN_NVRTC(nvrtcGetPTXSize), MUDARUN_NVRTC(nvrtcGetPTX)));
  result.cubin = fetch(program, MUDARUN_NVRTC(nvrtcGetCUBINSize), MUDARUN_NVRTC(nvrtcGetCUBIN));
  for (const std::string& name : job.names) {
    const char* symbol = nullptr;
    MUDARUN_NVRTC(nvrtcGetLoweredName)(program, name.c_str(), &symbol);
    result.symbols.emplace_back(symbol != nullptr ? symbol : "");
  }
  result.ok = !result.cubin.empty();
  return result;
}

}  // namespace mudarun::compile
