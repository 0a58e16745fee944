#include <algorithm>

#include "base/complex.h"
#include "base/text.h"
#include "io/files.h"
#include "io/format.h"
#include "io/input_file.h"
#include "script/file_uses.h"

namespace mudarun {
namespace {

namespace fs = std::filesystem;

bool is_pattern(const std::string& path) { return path.find(kAnyText) != std::string::npos; }

// The parts of a path that only the run will know are numbers, so they do not change its format.
fs::path file_with_stars(std::string path) {
  std::ranges::replace(path, kAnyText, '*');
  return DataPath(path).file;
}

bool matches(std::string_view text, const std::string& pattern) {
  const std::vector<std::string> pieces = split(pattern, kAnyText);
  if (!text.starts_with(pieces.front())) return false;
  text.remove_prefix(pieces.front().size());
  for (std::size_t at = 1; at + 1 < pieces.size(); ++at) {
    const std::size_t found = text.find(pieces[at]);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + pieces[at].size());
  }
  return text.ends_with(pieces.back());
}

std::string resolved(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path.lexically_normal() : whole;
}

// The files that saves write, however their paths are spelled.
class Written {
 public:
  void add(const fs::path& start, const std::string& path) {
    // A path that starts with a formula may be absolute.
    const std::string file = DataPath(path).file;
    (is_pattern(file) ? patterns_ : files_).insert(file.starts_with(kAnyText) ? file : resolved(start / file));
  }

  bool holds(const fs::path& file) const {
    const std::string name = resolved(file);
    return files_.contains(name) ||
           std::ranges::any_of(patterns_, [&](const std::string& pattern) { return matches(name, pattern); });
  }

 private:
  std::set<std::string> files_;
  std::set<std::string> patterns_;
};

// The layouts of the films and tables that saves are sure to have begun, and that none can replace.
class Layouts {
 public:
  Layouts(const std::vector<std::string>& replacing, fs::path out_dir) : out_dir_(std::move(out_dir)) {
    for (const std::string& path : replacing) {
      if (!adds_rows_or_frame(file_with_stars(path), {})) replaced_.add(out_dir_, path);
    }
  }

  // Throws if the save's rows or frame would not fit the earlier ones.
  void add(const FileUse& use, const std::string& path) {
    const DataPath place(path);
    if (is_pattern(path) || use.arrays.empty() || !adds_rows_or_frame(place.file, use.settings) ||
        replaced_.holds(out_dir_ / place.file))
      return;
    const Saving saving = saving_of(use.arrays, use.settings, place.name);
    const std::string file = resolved(out_dir_ / place.file);
    if (use.sure) known_.try_emplace(file, layout_of(place.file, saving));
    if (known_.contains(file)) check_layout(place.file, saving, known_.at(file));
  }

 private:
  fs::path out_dir_;
  Written replaced_;
  std::map<std::string, std::string> known_;
};

void try_writing(const FileUse& use, const std::string& path, const fs::path& start) {
  const DataPath place(path);
  io::format_of(file_with_stars(path));  // Throws for an unknown extension.
  if (!is_pattern(path) && !use.arrays.empty())
    check_savable(place.file, saving_of(use.arrays, use.settings, place.name));
  // Under a name that only the run will know, the folder must still be writable.
  const std::string known = place.file.string().substr(0, place.file.string().find(kAnyText));
  if (known.empty()) return;
  check_writable(start / (is_pattern(place.file) ? known + "*" : known));
}

void try_reading(const FileUse& use, const fs::path& path) {
  const fs::path file = DataPath(path).file;
  // Looking at a pipe would take its data.
  if (std::error_code ignored; fs::is_other(file, ignored)) return;
  if (use.arrays.empty()) {
    const DataFile data(file);
    const io::InputFile exists(file);
    if (!holds_named_arrays(file)) return;
    const std::string member = DataPath(path).name;
    const bool by_name = use.settings.listed && member.empty();
    for (const std::string& name : by_name ? use.settings.names : std::vector{member}) data.open(name, {});
  } else if (use.kind == FileUse::Kind::Expected) {
    open_expected(path, use.arrays.front().type, use.arrays.front().shape, use.settings.header);
  } else {
    open_arrays(path, use.arrays, use.settings);
  }
}

// A node that may never run is only doubted if none of its paths will do, since a condition may pick among them.
void try_paths(const FileUse& use, Errors& errors, const std::function<void(const std::string&)>& attempt) {
  std::optional<Error> first;
  for (const std::string& path : use.paths) {
    try {
      located(use.where, [&] { attempt(path); });
      if (!use.sure) return;
    } catch (const Error& error) {
      if (use.sure) return errors.add(error);
      if (!first) first = error;
    }
  }
  if (first) warn_of_possible(*first);
}

}  // namespace

void check_save_formats(const Program& program) {
  Errors errors;
  const auto check = [&](const HostIo& io) {
    std::vector<ArrayRef> arrays;
    arrays.reserve(io.data.size());
    for (const BufferId id : io.data) arrays.push_back(elements_at(program.symbols.buffers[id], nullptr));
    std::string path;
    for (const TextTemplate::Part& part : io.text.parts) path += part.literal + (part.value ? "0" : "");
    const DataPath place(path);
    check_savable(place.file, saving_of(arrays, io.settings, place.name));
  };
  for (const Program::Entry& entry : program.graphs) {
    for_each_node_in(entry.graph, [&](const Node& node) {
      for (const Task& task : node.tasks()) {
        const auto* io = std::get_if<HostIo>(&task);
        if (io == nullptr || io->kind != HostIo::Kind::Save) continue;
        if (io->text.parts.back().literal.empty() && io->text.parts.size() > 1) continue;
        errors.attempt([&] { located(node.origins.front()->where, [&] { check(*io); }); });
      }
    });
  }
  errors.throw_if_any();
}

void FileUses::check(const fs::path& folder, const fs::path& out_dir, Errors& errors) const {
  const auto start_of = [&](const FileUse& use) { return use.from_command_line ? fs::path() : out_dir; };
  Written ever;
  for (const FileUse& use : uses_) {
    if (use.kind != FileUse::Kind::Save) continue;
    for (const std::string& path : use.paths) ever.add(start_of(use), path);
  }
  Written so_far;
  Layouts layouts(without_append_, out_dir);
  for (const FileUse& use : uses_) {
    if (use.kind == FileUse::Kind::Save) {
      for (const std::string& path : use.paths) so_far.add(start_of(use), path);
      if (use.where.source == nullptr) continue;
      try_paths(use, errors, [&](const std::string& path) {
        try_writing(use, path, start_of(use));
        layouts.add(use, path);
      });
      continue;
    }
    const Written& written = use.sure ? so_far : ever;
    try_paths(use, errors, [&](const std::string& path) {
      const fs::path file = DataPath(path).file;
      check_readable_format(file_with_stars(path));
      if (!is_pattern(path) && !written.holds(out_dir / file) && !written.holds(folder / file))
        try_reading(use, folder / path);
    });
  }
}

}  // namespace mudarun
