#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/errors.h"
#include "ir/compute_graph.h"
#include "lower/definitions.h"
#include "script/doubts.h"
#include "script/final_saves.h"

namespace mudarun {

// Stands in a path for a part that only the run will know.
inline constexpr char kAnyText = '\1';

struct FileUse {
  enum class Kind : std::uint8_t { Save, Load, Expected };

  Kind kind = Kind::Save;
  Location where;
  // PATH or PATH:NAME: one for each pass, if they follow the counters of a graph's loops.
  std::vector<std::string> paths;
  bool sure = false;  // to happen, if the run gets that far
  // Without memory. Empty if their shapes are in doubt.
  std::vector<ArrayRef> arrays{};
  FileSettings settings{};
  bool from_command_line = false;
};

// Throws if a save's format cannot hold its arrays.
void check_save_formats(const Program& program);

// The data files that a run reads and writes after it has started, in that order.
class FileUses {
 public:
  explicit FileUses(const Document& document);

  // Of a launch of the program. Gives the number of paths.
  std::int64_t add(const Program& program, bool sure, const Doubts& doubts);
  void add(FileUse use);
  // For a part of the run that cannot be followed: from here on, any `save` node may have run.
  void allow_all_saves();

  // Adds an error for each file that the run is sure to fail on, and warns of those that it may fail on. A file that
  // the run writes first is not looked at. `folder` is the graph file's.
  void check(const std::filesystem::path& folder, const std::filesystem::path& out_dir, Errors& errors) const;

 private:
  class Finder;

  std::map<NodeId, const Template*> written_paths_;
  std::vector<FileUse> all_saves_;           // until they have been allowed
  std::vector<std::string> without_append_;  // path patterns of saves without `append`, and of users' host code
  std::vector<FileUse> uses_;
  std::set<std::string> known_;  // so that a launch that is repeated adds nothing
};

}  // namespace mudarun
