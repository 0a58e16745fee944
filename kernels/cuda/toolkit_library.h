#pragma once

#include <library_types.h>

#include <initializer_list>
#include <memory>
#include <string>

#include "graph/builtin.h"

// Declares a member that holds the function of that name, in a class with a ToolkitLibrary called `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MUDARUN_IMPORT(member, name) decltype(name)* member = reinterpret_cast<decltype(name)*>(library.find(#name))

namespace mudarun::kernels {

// A library of the CUDA Toolkit. These are large, so they are loaded only when a graph needs them, and stay.
class ToolkitLibrary {
 public:
  // The last file is the library, and those before it are what it needs. Throws if it cannot be loaded.
  explicit ToolkitLibrary(std::initializer_list<std::string> files);

  void* find(const char* function) const;

 private:
  std::string name_;
  void* handle_ = nullptr;
};

// The device's one T, made on first use.
template <class T>
std::shared_ptr<T> shared_by_device(DeviceServices& services, const std::string& name) {
  std::shared_ptr<void>& slot = services.shared(name);
  if (!slot) slot = std::make_shared<T>();
  return std::static_pointer_cast<T>(slot);
}

// Of a float type.
cudaDataType data_type(Type type);

}  // namespace mudarun::kernels
