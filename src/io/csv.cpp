#include <unistd.h>

#include "io/csv_reader.h"
#include "io/format.h"

namespace mudarun::io {
namespace {

template <char Separator>
std::unique_ptr<ArrayFile> open_table(const std::filesystem::path& path, const Stated& stated) {
  // The text and its numbers are in memory together.
  const std::size_t most_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4;
  return hold(read_csv(path, read_text(path, most_bytes), Separator, stated));
}

template <char Separator>
void write_table(const ArrayRef& array, const Append& append) {
  const std::int64_t columns = array.shape.size() == 2 ? array.shape[1] : 1;
  std::string text;
  for (std::int64_t i = 0; i < array.count(); ++i) {
    text += format_scalar(array.type == Type::Bool ? array.at(i).to(Type::U8) : array.at(i));
    text += (i + 1) % columns == 0 ? '\n' : Separator;
    if (std::ssize(text) < kChunkBytes) continue;
    append(text);
    text.clear();
  }
  append(text);
}

std::string table_objection(Type /*type*/, const Shape& shape) {
  return shape.size() > 2 ? "a table has at most 2 axes; save a 2-D view, or use .npy" : "";
}

}  // namespace

const Format kCsv = {".csv", open_table<','>, write_table<','>, table_objection};
const Format kTsv = {".tsv", open_table<'\t'>, write_table<'\t'>, table_objection};

}  // namespace mudarun::io
