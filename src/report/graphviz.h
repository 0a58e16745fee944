#pragma once

#include <filesystem>
#include <string>

namespace mudarun {

// A drawing's file: Graphviz source, or an SVG, PNG or PDF that Graphviz makes of it.
class DrawingFile {
 public:
  // Throws if the path's format is unknown, or needs Graphviz and there is none.
  explicit DrawingFile(std::filesystem::path path);

  // Whole or not at all.
  void write(const std::string& dot) const;

 private:
  std::filesystem::path path_;
  std::string format_;
  std::filesystem::path graphviz_;  // empty where the source is what is wanted
};

}  // namespace mudarun
