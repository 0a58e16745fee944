#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace mudarun {

// A text that errors can point into: a graph file, or the value of a command-line option. Locations hold its address.
class Source {
 public:
  Source(std::string name, std::string text);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  int line_of(std::size_t offset) const;
  // Where a line starts, counting lines from 1.
  std::size_t start_of(int line) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::size_t> line_starts_;
};

struct Location {
  const Source* source = nullptr;
  std::size_t offset = 0;

  int line() const { return source != nullptr ? source->line_of(offset) : 0; }
  // "file:line:column: message", then the line and a caret.
  std::string annotate(const std::string& message) const;
};

// A value from a Source, with quotes and escapes already undone.
struct Text {
  std::string value;
  Location where;
};

}  // namespace mudarun
