#include "io/csv_reader.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "io/csv_number.h"
#include "io/csv_rows.h"
#include "io/input_file.h"

namespace mudarun::io {
namespace {

bool is_filled(std::string_view cell) { return !cell.empty(); }

// A row of units may have "-" or "n/a" among its words.
bool is_heading(const CsvRow& row) {
  bool has_word = false;
  for (const std::string_view cell : row.cells) {
    if (cell.empty() || is_missing_value(cell)) continue;
    if (looks_like_data(cell)) return false;
    has_word = true;
  }
  return has_word;
}

// The column after the last filled one.
std::size_t end_of(const CsvRow& row) {
  return row.cells.rend() - std::find_if(row.cells.rbegin(), row.cells.rend(), is_filled);
}

bool has_point(std::string_view cell) { return cell.find('.') != std::string_view::npos; }

// 0,1,2: the header that pandas gives to columns without names.
bool counts_columns(const CsvRow& row) {
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (row.cells[column] != std::to_string(column)) return false;
  }
  return row.cells.size() > 1;
}

// Decided by the first line that some separator shows to hold data, since titles hold any punctuation.
char find_separator(std::string_view text, char usual) {
  CsvRow row;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    char best = '\0';
    std::pair<bool, std::ptrdiff_t> best_score;
    for (const char separator : {';', '\t', usual, ','}) {
      if (!CsvRows(line, separator).next(row)) continue;
      const std::ptrdiff_t filled = std::count_if(row.cells.begin(), row.cells.end(), is_filled);
      const std::ptrdiff_t numbers =
          std::count_if(row.cells.begin(), row.cells.end(), [](auto cell) { return parse_number(cell).has_value(); });
      // A tab may be mere padding.
      const bool splits = separator == '\t' ? filled > 1 : row.cells.size() > 1;
      if (numbers == filled && (splits || separator == usual)) return separator;
      // A row with a mistake: commas count for less, since they may be decimal.
      const std::pair score(separator != ',', numbers);
      if (splits && numbers > 0 && (best == '\0' || score > best_score))
        std::tie(best, best_score) = std::tie(separator, score);
    }
    const bool is_title = CsvRows(line, ';').next(row) && is_heading(row);
    if (best != '\0' && !(best == ',' && is_title)) return best;
  }
  return usual;
}

struct Cell {
  std::int64_t line = 0;
  std::size_t column = 0;  // from 0
  std::string_view text;
};

class TableReader {
 public:
  TableReader(const std::filesystem::path& path, char separator, Type type)
      : path_(path), separator_(separator), type_(type) {}

  void add(const CsvRow& row) {
    if (rows_ == 0 && is_heading(row)) return skip(row);
    const std::size_t end = end_of(row);
    const std::size_t begin = std::find_if(row.cells.begin(), row.cells.end(), is_filled) - row.cells.begin();
    if (end == 0 && !empty_line_) empty_line_ = row.line;
    // Between a title and a header it is a gap.
    if (end == 0 && rows_ == 0) return;
    if (empty_line_) refuse({*empty_line_, 0, ""}, why_no_number(""));
    if (rows_ == 0) starts_with_labels_ = heading_end_ == 0 && counts_columns(row);
    if (rows_ == 1) starts_with_labels_ = starts_with_labels_ && std::ranges::all_of(row.cells, has_point);
    if (rows_++ == 0) std::tie(first_line_, begin_, end_) = std::tie(row.line, begin, end);

    // Empty columns beside the table are fine, so a first row that leaves a gap shows only now.
    if (begin < begin_) refuse({first_line_, begin, ""}, why_no_number(""));
    for (std::size_t column = begin_; column < std::min(end_, row.cells.size()); ++column) {
      store({row.line, column, row.cells[column]});
    }
    if (end != end_) {
      refuse({row.line, std::min(end, end_), ""},
             fmt::format("this row ends at column {}, but row {} ends at column {}", end, first_line_, end_));
    }
  }

  Array finish(const std::optional<Shape>& stated) const {
    if (rows_ == 0 && stated && count_of(*stated) == 0) return {type_, *stated};
    if (rows_ == 0) cannot_read(path_, "it holds no row of numbers");
    if (rows_ == 1 && begin_ > 0) refuse({first_line_, 0, ""}, why_no_number(""));
    check_marks();
    if (doubtful_line_ > 0 && heading_end_ == end_)
      log::warn(
          fmt::format("'{}': row {} is taken for a second header, and is skipped", path_.string(), doubtful_line_));
    if (heading_end_ > end_) {
      log::warn(fmt::format("'{}': its header has {} columns, but its numbers end at column {}", path_.string(),
                            heading_end_, end_));
    }

    const Shape table = {rows_, static_cast<std::int64_t>(end_ - begin_)};
    const bool flat = table[0] == 1 || table[1] == 1;
    const bool as_stated = stated && (*stated == table || (stated->empty() && count_of(table) == 1));
    if (!as_stated) warn_of_split_decimals();
    if (!as_stated && starts_with_labels_ && rows_ > 1) {
      log::warn(fmt::format("'{}': row {} is read as data; if it numbers the columns, start it with #", path_.string(),
                            first_line_));
    }
    Array array(type_, as_stated ? *stated : flat ? Shape{count_of(table)} : table);
    std::copy(values_.begin(), values_.end(), array->data);
    return array;
  }

 private:
  // The first cell with a decimal mark of one kind, and whether any shows that the mark is decimal.
  struct MarkUse {
    std::optional<Cell> first;
    bool decimal = false;
  };

  [[noreturn]] void refuse(const Cell& cell, const std::string& reason) const {
    cannot_read(path_, "row {}, column {}: {}", cell.line, cell.column + 1, reason);
  }

  void skip(const CsvRow& row) {
    empty_line_.reset();
    const bool doubtful =
        std::exchange(heading_end_, end_of(row)) == end_of(row) && std::ranges::all_of(row.cells, may_stand_for_number);
    doubtful_line_ = doubtful ? row.line : 0;
    if (!log::shows(log::Level::Verbose)) return;
    const std::string text = join({row.cells.begin(), row.cells.end()}, {&separator_, 1});
    log::detail(
        fmt::format("'{}': row {} is a title or header, and is skipped: {}", path_.string(), row.line, quote(text)));
  }

  void store(const Cell& cell) {
    const std::optional<CsvNumber> number = parse_number(cell.text);
    if (!number) {
      const bool may_be_title = rows_ == 1 && !cell.text.empty() && !looks_like_data(cell.text);
      refuse(cell, why_no_number(cell.text) +
                       (may_be_title ? "; every column must hold numbers, and if this row is a header, start it with #"
                                     : ""));
    }
    note_mark(*number, cell);
    const std::optional<Scalar> value = number->as(type_);
    if (!value) refuse(cell, fmt::format("{} does not fit the type {}", quote(cell.text), name_of(type_)));
    if (type_ == Type::F64 && !warned_of_rounding_ && number->loses_digits()) {
      warned_of_rounding_ = true;
      log::warn(fmt::format("'{}': row {}, column {}: f64 rounds {}; state an integer type to keep every digit",
                            path_.string(), cell.line, cell.column + 1, quote(cell.text)));
    }
    leading_zero_ |= cell.column == 1 && cell.text.size() > 1 && cell.text[0] == '0';
    values_.resize(values_.size() + size_bytes(type_));
    value->write(&values_[values_.size() - size_bytes(type_)]);
  }

  void note_mark(const CsvNumber& number, const Cell& cell) {
    if (number.mark == '\0') return;
    MarkUse& use = number.mark == '.' ? points_ : commas_;
    if (const std::optional<Cell>& other = (number.mark == '.' ? commas_ : points_).first) {
      refuse(cell, fmt::format("{} and {} (row {}, column {}) mix points and commas; use one decimal mark and no "
                               "thousands separators",
                               quote(cell.text), quote(other->text), other->line, other->column + 1));
    }
    if (!use.first) use.first = cell;
    use.decimal |= !number.could_be_thousands;
  }

  // Semicolons come from places where the comma is decimal and the point separates thousands. Elsewhere it is the
  // other way round. The unexpected mark needs one cell that proves it decimal.
  void check_marks() const {
    const MarkUse& unexpected = separator_ == ';' ? points_ : commas_;
    if (!unexpected.first || unexpected.decimal) return;
    const std::string_view text = unexpected.first->text;
    std::string whole(text);
    whole.erase(whole.size() - 4, 1);
    refuse(*unexpected.first, fmt::format("{} is ambiguous; write {} if it has a thousands separator, or else {}0",
                                          quote(text), whole, text));
  }

  // A single column with decimal commas is also a valid table of two integer columns.
  void warn_of_split_decimals() const {
    if (separator_ != ',' || begin_ != 0 || end_ != 2 || points_.first || commas_.first) return;
    if (heading_end_ != 1 && !leading_zero_) return;
    log::warn(fmt::format("'{}' is read as two columns; if its commas are decimal, rename it to end in .tsv",
                          path_.string()));
  }

  const std::filesystem::path& path_;
  char separator_;
  Type type_;
  std::vector<std::byte> values_;
  std::int64_t rows_ = 0;
  // The first row of numbers, and the columns that it fills.
  std::int64_t first_line_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t heading_end_ = 0;
  std::int64_t doubtful_line_ = 0;  // of the last heading, if that may be a faulty row of data
  std::optional<std::int64_t> empty_line_;
  bool starts_with_labels_ = false;
  MarkUse points_;
  MarkUse commas_;
  bool leading_zero_ = false;
  bool warned_of_rounding_ = false;
};

}  // namespace

Array read_csv(const std::filesystem::path& path, std::string_view text, char usual_separator, const Stated& stated) {
  const char separator = find_separator(text, usual_separator);
  TableReader table(path, separator, stated.type.value_or(Type::F64));
  CsvRows rows(text, separator);
  for (CsvRow row; rows.next(row);) table.add(row);
  return table.finish(stated.shape);
}

}  // namespace mudarun::io
