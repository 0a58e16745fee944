#include "script/file_uses.h"

#include <algorithm>
#include <utility>

#include "base/complex.h"
#include "base/text.h"
#include "script/pass_paths.h"

namespace mudarun {
namespace {

template <class Parts, class IsOpen>
std::string pattern_of(const Parts& parts, const IsOpen& is_open) {
  std::string pattern;
  for (const auto& part : parts) pattern += part.literal + (is_open(part) ? std::string(1, kAnyText) : "");
  return pattern;
}

}  // namespace

// Goes through one program.
class FileUses::Finder {
 public:
  Finder(FileUses& uses, const Program& program, const Doubts& doubts)
      : uses_(uses), program_(program), doubts_(doubts), shaky_(doubts.shape(program.symbols)) {}

  std::int64_t paths = 0;

  void visit(const ComputeGraph& graph, bool sure) {
    for (const Node& node : graph.nodes) {
      for (const Task& task : node.tasks()) {
        const auto* io = std::get_if<HostIo>(&task);
        if (io != nullptr && io->uses_file()) note(*io, node, sure);
      }
      const auto* repeat = std::get_if<Repeat>(&node.action);
      const auto* loop = std::get_if<While>(&node.action);
      const auto* branch = std::get_if<If>(&node.action);
      if (repeat != nullptr) loops_.push_back(repeat);
      const bool may_skip = (loop != nullptr && loop->tests_first) || (branch != nullptr && branch->test);
      for (const ComputeGraph* body : node.bodies()) visit(*body, sure && !may_skip);
      if (repeat == nullptr) continue;
      loops_.pop_back();
      if (!loops_.empty()) continue;
      for (FileUse& use : std::exchange(later_passes_, {})) uses_.add(std::move(use));
    }
  }

 private:
  // Whether a stand-in may have been written into the text of the node's path. Only the formulas of a node that is sure
  // to run can be asked, since others may name counters and arguments.
  bool may_hold_stand_in(const Node& node, bool sure) const {
    const auto is_in_doubt = [&](const Template::Part& part) {
      return part.formula && (!sure || doubts_.is_unknown(*part.formula));
    };
    return shaky_ && std::ranges::any_of(uses_.written_paths_.at(node.origins.front()->id())->parts, is_in_doubt);
  }

  std::vector<std::string> paths_of(const HostIo& io, const Node& node) const {
    PassPaths found = paths_of_passes(io, node, loops_, program_.symbols, doubts_);
    const auto is_open = [](const TextTemplate::Part& part) { return part.value.has_value(); };
    if (!found.is_complete) found.known.push_back(pattern_of(io.text.parts, is_open));
    return found.known;
  }

  void note(const HostIo& io, const Node& node, bool sure) {
    if (may_hold_stand_in(node, sure)) return;
    const bool saves = io.kind == HostIo::Kind::Save;
    FileUse use{saves ? FileUse::Kind::Save : FileUse::Kind::Load,
                node.origins.front()->where,
                paths_of(io, node),
                sure,
                {},
                io.settings};
    for (const BufferId id : io.data) use.arrays.push_back(elements_at(program_.symbols.buffers[id], nullptr));
    if (shaky_) use.arrays.clear();
    paths += std::ssize(use.paths);
    if (!saves && sure && use.paths.size() > 1) {
      // A later pass may read what a node further down has written in an earlier one.
      later_passes_.push_back(use);
      use.paths.resize(1);
    }
    uses_.add(std::move(use));
  }

  FileUses& uses_;
  const Program& program_;
  const Doubts& doubts_;
  bool shaky_;
  std::vector<const Repeat*> loops_;  // around the node in hand
  std::vector<FileUse> later_passes_;
};

FileUses::FileUses(const Document& document) {
  for_each_node(document, [&](const NodeSpec& node) {
    const auto* file = std::get_if<spec::File>(&node.what);
    if (file == nullptr) return;
    written_paths_.emplace(id_of(node.where), &file->path);
    if (node.kind != NodeKind::Save) return;
    const auto is_open = [](const Template::Part& part) { return part.formula.has_value(); };
    const std::string pattern = pattern_of(file->path.parts, is_open);
    all_saves_.push_back({.where = {}, .paths = {pattern}});
    if (!file->keys.append) without_append_.push_back(pattern);
  });
  // The user's host code may write any file.
  if (std::ranges::any_of(document.kernels, [](const KernelSpec& kernel) { return kernel.kind != "kernel"; }))
    add({.where = {}, .paths = {without_append_.emplace_back(1, kAnyText)}});
}

std::int64_t FileUses::add(const Program& program, bool sure, const Doubts& doubts) {
  Finder finder(*this, program, doubts);
  for (const Program::Entry& entry : program.graphs) finder.visit(entry.graph, sure && &entry == program.graphs.data());
  return finder.paths;
}

void FileUses::add(FileUse use) {
  std::string key = fmt::format("{} {} {}", static_cast<std::uint64_t>(id_of(use.where)), use.sure,
                                std::hash<std::string>{}(join(use.paths, "\n")));
  for (const ArrayRef& array : use.arrays) key += format_shape(array.shape);
  if (known_.insert(std::move(key)).second) uses_.push_back(std::move(use));
}

void FileUses::allow_all_saves() {
  for (FileUse& use : std::exchange(all_saves_, {})) add(std::move(use));
}

}  // namespace mudarun
