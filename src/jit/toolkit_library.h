#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>

// Declares a member that holds the function of that name, in a class with a ToolkitLibrary called `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MUDARUN_IMPORT(member, name) decltype(name)* member = reinterpret_cast<decltype(name)*>(library.find(#name))

namespace mudarun {

// A library of the CUDA Toolkit. These are large, so each is loaded only when it is needed. It stays loaded, since the
// driver may keep pointers into it.
class ToolkitLibrary {
 public:
  // It is no string, so that braces cannot take it for one more file.
  struct Package {
    const char* name;
  };

  // Names, or absolute paths. The last is the library, and those before it are what it needs. Throws Status::RunFailed
  // if it cannot be loaded, and names the `package` to install.
  explicit ToolkitLibrary(std::initializer_list<std::filesystem::path> files, Package package = {"the CUDA Toolkit"});

  // Throws if there is no such function.
  void* find(const char* function) const;

 private:
  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace mudarun
