#include "script/pass_paths.h"

#include <algorithm>
#include <map>

#include "ir/render_text.h"
#include "ir/rewriter.h"

namespace mudarun {
namespace {

// Of the passes of a graph's loops, so many have their paths worked out.
constexpr std::size_t kMostPaths = 1000;

// Goes through the passes, and folds each value in a path to a constant.
class PathFolder {
 public:
  PathFolder(const HostIo& io, const Node& node, const SymbolTable& symbols, const Doubts& doubts)
      : text_(io.text), symbols_(symbols), doubts_(doubts) {
    for (const Task& task : node.tasks()) {
      const auto* compute = std::get_if<Compute>(&task);
      if (compute == nullptr || compute->loop->stores.size() != 1) continue;
      const BufferId stored = compute->loop->stores.front().buffer;
      if (std::ranges::count(text_.parts, stored, &TextTemplate::Part::value) > 0 &&
          symbols.buffers[stored].shape.empty())
        writers_.emplace(stored, &*compute->loop);
    }
  }

  std::vector<std::string> paths;

  // False if it stops before the last pass.
  bool add_passes(std::span<const Repeat* const> loops) {
    if (loops.empty()) return paths.size() < kMostPaths && add_path();
    const Repeat& loop = *loops.front();
    const std::int64_t count = follows_counter(loop.id) ? loop.count : 1;
    for (std::int64_t pass = 0; pass < count; ++pass) {
      passes_[loop.id] = pass;
      if (!add_passes(loops.subspan(1))) return false;
    }
    return true;
  }

 private:
  bool follows_counter(std::int64_t repeat) const {
    const auto is_counter = [&](const Op& op) { return op.kind == Op::Kind::Counter && op.number == repeat; };
    return std::ranges::any_of(writers_,
                               [&](const auto& writer) { return std::ranges::any_of(writer.second->ops, is_counter); });
  }

  bool add_path() {
    std::string path;
    for (const TextTemplate::Part& part : text_.parts) {
      path += part.literal;
      if (!part.value) continue;
      const std::optional<Scalar> value =
          writers_.contains(*part.value) ? fold(*writers_.at(*part.value)) : std::nullopt;
      if (!value) return false;
      path += format_number(*value, part.spec);
    }
    paths.push_back(std::move(path));
    return true;
  }

  std::optional<Scalar> fold(const Loop& loop) const {
    Builder builder(loop.domain);
    Rewriter folded(loop, builder, {}, [&](const Op& op, Rewriter& rewriter) -> std::optional<OpId> {
      if (op.kind == Op::Kind::Counter) return builder.index(passes_.at(op.number));
      if (op.kind == Op::Kind::Argument && !doubts_.reach(symbols_.arguments.params_of(op.number)))
        return builder.constant(symbols_.arguments.values()[op.number]);
      if (op.kind != Op::Kind::Load) return std::nullopt;
      const OpId load = builder.remake(op, rewriter(op.args));
      const std::optional<Scalar> listed = constant_value(builder.ops(), load, symbols_.buffers);
      return listed ? builder.constant(*listed) : load;
    });
    const OpId value = folded(loop.stores.front().value);
    return constant_value(builder.ops(), value, symbols_.buffers);
  }

  const TextTemplate& text_;
  const SymbolTable& symbols_;
  const Doubts& doubts_;
  std::map<BufferId, const Loop*> writers_;      // of the single values in the path
  std::map<std::int64_t, std::int64_t> passes_;  // by the id of the loop
};

}  // namespace

PassPaths paths_of_passes(const HostIo& io, const Node& node, std::span<const Repeat* const> loops,
                          const SymbolTable& symbols, const Doubts& doubts) {
  PathFolder folder(io, node, symbols, doubts);
  const bool is_complete = folder.add_passes(loops);
  return {std::move(folder.paths), is_complete};
}

}  // namespace mudarun
