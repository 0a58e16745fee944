#include "schedule/cut_reductions.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/rewriter.h"
#include "schedule/loop_schedule.h"
#include "schedule/pieces.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

using namespace tuning;

class Cutter {
 public:
  Cutter(Buffers& buffers, const Machine& machine) : buffers_(buffers), machine_(machine), pieces_(buffers) {}

  void cut(std::vector<Task>& tasks) {
    for (Task& task : std::exchange(tasks, {})) {
      auto* compute = std::get_if<Compute>(&task);
      if (compute != nullptr) read_partials(*compute);
      if (compute != nullptr && !compute->loop->reductions.empty()) {
        cut_domain(*compute, tasks);
      } else if (compute == nullptr || compute->geometry || !cut_inner_axis(*compute, tasks)) {
        tasks.push_back(std::move(task));
      }
    }
  }

 private:
  void read_partials(Compute& compute) const {
    const auto is_cut = [&](const Op& op) { return op.kind == Op::Kind::Total && partials_.contains(op.buffer); };
    if (std::ranges::none_of(compute.loop->ops, is_cut)) return;
    compute.loop = Shared(rewrite(*compute.loop, [&](const Op& op, Rewriter& copy) -> std::optional<OpId> {
      if (!is_cut(op)) return std::nullopt;
      const BufferId partials = partials_.at(op.buffer);
      return copy.target().total(op.reducer, partials, op.type, buffers_[partials].shape[0]);
    }));
  }

  void cut_domain(Compute compute, std::vector<Task>& tasks) {
    const std::int64_t wave = kReducingBlocks * machine_.multiprocessors;
    const std::int64_t most = kMostWaves * wave;
    Loop loop = *compute.loop;
    const std::int64_t waves = std::clamp<std::int64_t>(loop.points() / (wave * kPointsForAnotherWave), 1, kMostWaves);
    const std::int64_t forced = compute.geometry ? volume(compute.geometry->grid) : 0;
    const std::int64_t count = forced > 0 ? forced : std::min(ceil_div(loop.points(), kReducingThreads), waves * wave);
    Builder fewer(Shape{count});
    for (Reduction& reduction : loop.reductions) {
      const Type type = buffers_[reduction.buffer].type;
      const BufferId partials = partials_[reduction.buffer] = pieces_.of(reduction.buffer, type, {count});
      fewer.loop().reductions.push_back({reduction.reducer,
                                         fewer.load(partials, type, {fewer.axis(0)}, whole_box({count})),
                                         reduction.buffer, reduction.box});
      reduction.buffer = partials;
      reduction.box = whole_box({count});
    }
    compute.loop = Shared(std::move(loop));
    tasks.emplace_back(compute);
    if (count <= most) return;
    // Every reader adds up the partial results itself, so they must be few.
    compute.loop = Shared(std::move(fewer).finish());
    compute.geometry.reset();
    cut_domain(std::move(compute), tasks);
  }

  // How many positions of the Reduce op each piece takes: all, if the loop fills the machine as it is.
  std::int64_t piece_length(const Loop& loop, const Op& reduce, bool columns) const {
    const std::int64_t length = reduce.window[0].size();
    const std::int64_t per_block =
        columns ? std::min(loop.domain.back(), kWarp * kPackBytes / size_bytes(reduce.type)) : 1;
    const std::int64_t blocks = ceil_div(loop.points(), per_block);
    if (blocks >= kFewRowBlocks * machine_.multiprocessors || length < kLeastCutWork / loop.points() ||
        (!columns && length <= longest_kept_row(machine_)))
      return length;
    const std::int64_t shortest =
        columns ? std::max(kShortestColumnPiece, kShortestRowPiece / per_block) : kShortestRowPiece;
    const std::int64_t piece =
        round_up(std::max(shortest, length * blocks / (kPieceBlocks * machine_.multiprocessors)), kShortestColumnPiece);
    // Pieces that divide the length need no guards.
    for (std::int64_t even = piece; even < 2 * piece; even += kShortestColumnPiece) {
      if (length % even == 0) return even;
    }
    return piece;
  }

  bool cut_inner_axis(Compute compute, std::vector<Task>& tasks) {
    const Shared<Loop> whole = compute.loop;
    const Loop& loop = *whole;
    if (loop.stores.size() != 1 || loop.ops[loop.stores[0].value].kind != Op::Kind::Reduce) return false;
    const Op& reduce = loop.ops[loop.stores[0].value];
    const bool columns = !loop.domain.empty() && walks_columns(loop, buffers_);
    const std::int64_t length = reduce.window[0].size();
    const std::int64_t piece = piece_length(loop, reduce, columns);
    if (2 * piece > length) return false;
    const std::int64_t count = ceil_div(length, piece);
    // The axis of pieces stands where the inner axis does in memory.
    Shape shape = loop.domain;
    shape.insert(columns ? shape.begin() : shape.end(), count);
    const BufferId pieces = pieces_.of(loop.stores[0].buffer, reduce.type, shape);

    Builder first(shape);
    std::vector<OpId> row = first.point(shape);
    const OpId which = columns ? row.front() : row.back();
    row.erase(columns ? row.begin() : row.end() - 1);
    const OpId along = first.inner_axis(piece, 0);
    const OpId position = first.flatten({which, along}, {count, piece});
    Rewriter copy(loop, first, row);
    // Past the end loads touch no memory, but checks would see their junk.
    std::vector<OpId> args = copy.body_at(reduce, reduce.can_fail() ? first.clamp(position, {0, length}) : position);
    args[0] = first.select(first.inside(position, {0, length}), args[0],
                           first.constant(identity_of(reduce.reducer, reduce.type)));
    first.store({pieces, first.point(shape), first.reduce(reduce.reducer, along, std::move(args))}, whole_box(shape));
    compute.loop = Shared(std::move(first).finish());
    tasks.emplace_back(compute);

    compute.loop = Shared(over_pieces(loop, reduce, pieces, columns, buffers_));
    tasks.emplace_back(std::move(compute));
    return true;
  }

  Buffers& buffers_;
  const Machine& machine_;
  PieceScratch pieces_;
  std::map<BufferId, BufferId> partials_;  // of the latest whole reduction to each buffer
};

}  // namespace

void cut_reductions(Program& program, const Machine& machine) {
  Cutter cutter(program.symbols.buffers, machine);
  for (Program::Entry& entry : program.graphs) {
    for_each_node_in(entry.graph, [&](Node& node) {
      if (std::vector<Task>* tasks = node.task_list()) cutter.cut(*tasks);
    });
  }
}

bool has_reductions(const Program& program) {
  bool found = false;
  for_each_task(program, [&](const Task& task) {
    const auto* compute = std::get_if<Compute>(&task);
    found = found || (compute != nullptr && (!compute->loop->reductions.empty() || compute->loop->has_reduce_ops()));
  });
  return found;
}

}  // namespace mudarun
