#pragma once

#include <filesystem>
#include <string_view>

namespace mudarun {

// A private temporary folder, removed with all that it holds. Its path is a plain word, since nvcc hands it to a shell.
class WorkFolder {
 public:
  WorkFolder();
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace mudarun
