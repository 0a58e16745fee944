#include "report/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace mudarun {

std::string Table::text() const {
  std::vector<std::string> lines(rows_.size() + 1);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    std::size_t width = 0;
    for (const std::vector<std::string>& row : rows_) width = std::max(width, count_characters(row[column]));
    if (width == 0) continue;
    width = std::max(width, count_characters(columns_[column].title));
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string& cell = line == 0 ? columns_[column].title : rows_[line - 1][column];
      const std::string padding(width - count_characters(cell), ' ');
      lines[line] += (columns_[column].left ? cell + padding : padding + cell) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

std::string format_time(double microseconds) {
  const auto [value, unit] = microseconds >= 1e6   ? std::pair{microseconds / 1e6, "s"}
                             : microseconds >= 1e3 ? std::pair{microseconds / 1e3, "ms"}
                                                   : std::pair{microseconds, "us"};
  return fmt::format("{:.{}f} {}", value, value >= 100 ? 1 : value >= 10 ? 2 : 3, unit);
}

std::string format_share(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace mudarun
