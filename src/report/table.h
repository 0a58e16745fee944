#pragma once

#include <string>
#include <vector>

namespace mudarun {

// Aligned columns of text. A column whose cells are all empty is left out.
class Table {
 public:
  struct Column {
    std::string title;
    bool left = false;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  std::string text() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

// "1.23 ms"
std::string format_time(double microseconds);
// "12.5%" for 0.125
std::string format_share(double share);

}  // namespace mudarun
