#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mudarun::io {

struct CsvRow {
  std::int64_t line = 0;
  // Without their quotes and the space around them. A cell with misplaced quotes keeps them.
  std::vector<std::string_view> cells;
};

// The rows of a text with "\n" line ends, leaving out blank, separator-only and `#` lines.
class CsvRows {
 public:
  CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // False at the end of the text.
  bool next(CsvRow& row);

 private:
  std::string_view take_cell();

  std::string_view rest_;
  char separator_;
  std::int64_t line_ = 1;
};

}  // namespace mudarun::io
