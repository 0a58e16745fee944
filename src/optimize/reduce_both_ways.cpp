#include "optimize/reduce_both_ways.h"

#include <algorithm>
#include <utility>

#include "ir/rewriter.h"
#include "optimize/region.h"
#include "schedule/loop_schedule.h"
#include "schedule/pieces.h"

namespace mudarun::optimizer {
namespace {

using namespace tuning;

// The Reduce op of a loop that stores one reduction for each point of its one axis, and does nothing else.
const Op* only_reduction(const Item& item) {
  const Loop* loop = item.loop();
  if (loop == nullptr || loop->domain.size() != 1 || loop->stores.size() != 1) return nullptr;
  const Op& value = loop->ops[loop->stores[0].value];
  return value.kind == Op::Kind::Reduce && value.axes != 0 ? &value : nullptr;
}

// The rows and columns that an item's only_reduction walks, if that runs down columns.
Shape matrix_of(const Item& item) { return {only_reduction(item)->window[0].size(), item.loop()->domain[0]}; }

bool reduces_along_axes(const Node& node) {
  return std::ranges::any_of(
      node.tasks(), [](const Task& task) { return std::ranges::any_of(loops_of(task), &Loop::has_reduce_ops); });
}

class ColumnTurner {
 public:
  ColumnTurner(Buffers& buffers, const Machine& machine) : buffers_(buffers), machine_(machine), scratch_(buffers) {}

  void visit(ComputeGraph& graph) {
    for (auto first = graph.nodes.begin(); first != graph.nodes.end();) {
      const auto end = std::find_if_not(first, graph.nodes.end(), is_plain_work);
      if (std::any_of(first, end, reduces_along_axes)) visit_work({first, end});
      if (end == graph.nodes.end()) break;
      for (ComputeGraph* body : end->bodies()) visit(*body);
      first = end + 1;
    }
  }

 private:
  void visit_work(std::span<Node> nodes) {
    items_.clear();
    for (const Node& node : nodes) {
      for (const Task& task : node.tasks()) items_.emplace_back(task, node.origins, node.order, buffers_);
    }
    std::size_t at = 0;
    for (Node& node : nodes) {
      std::vector<Task>& tasks = std::get<Work>(node.action).tasks;
      for (Task& task : std::exchange(tasks, {})) {
        const std::int64_t run = run_length(items_[at]);
        const bool gains = run >= kShortestRun && (has_partner(at, -1) || has_partner(at, 1));
        gains ? turn(items_[at], run, tasks) : tasks.push_back(std::move(task));
        ++at;
      }
    }
  }

  // How many rows a run would have, or 0 if the item is no reduction down columns that a block or a cluster can keep.
  std::int64_t run_length(const Item& item) const {
    const Op* reduce = only_reduction(item);
    if (reduce == nullptr || item.loop()->can_fail() || size_bytes(reduce->type) < 4) return 0;
    const std::int64_t columns = item.loop()->domain[0];
    const std::int64_t rows = reduce->window[0].size();
    const auto row_bytes = power_of_two_above(columns * size_bytes(reduce->type));
    if (row_bytes > kRunBytes * machine_.largest_cluster || std::min(rows, columns) <= kLongestShortAxis ||
        !walks_columns(*item.loop(), buffers_))
      return 0;
    const std::int64_t wave = ceil_div(machine_.multiprocessors * kRunBytes, row_bytes);
    return ceil_div(rows, wave * ceil_div(rows, wave * kLongestRun));
  }

  // Whether an earlier or a later item, by `direction`, reduces along the rows of the matrix that item `at` reduces
  // down, and all that must run between the two can join them.
  bool has_partner(std::size_t at, int direction) const {
    const Item& columns = items_[at];
    const Shape matrix = matrix_of(columns);
    std::vector<Access> tied = columns.accesses;
    for (std::size_t other = at + direction, steps = 0; other < items_.size() && steps < kLookBack;
         other += direction, ++steps) {
      const Item& item = items_[other];
      const bool is_tied = conflict(item.accesses, tied).has_value();
      const bool can_join = works_by_rows(item, matrix) && (direction < 0 || !is_tied);
      if (can_join && only_reduction(item) != nullptr && share_matrix(item, columns, matrix)) return true;
      if (!is_tied) continue;
      if (direction < 0 && !can_join) break;
      tied.insert(tied.end(), item.accesses.begin(), item.accesses.end());
      normalize(tied);
    }
    return false;
  }

  bool works_by_rows(const Item& item, const Shape& matrix) const {
    const Loop* loop = item.loop();
    return loop != nullptr && (loop->domain == matrix || loop->domain == Shape{matrix[0]}) &&
           loop->reductions.empty() && !(loop->has_reduce_ops() && walks_columns(*loop, buffers_));
  }

  static bool share_matrix(const Item& rows, const Item& columns, const Shape& matrix) {
    return std::ranges::any_of(rows.accesses, [&](const Access& access) {
      return !access.writes && 2 * count_of(access.box) >= count_of(matrix) && columns.reads(access.buffer);
    });
  }

  void turn(const Item& item, std::int64_t run, std::vector<Task>& tasks) {
    const Loop& loop = *item.loop();
    const Op& reduce = *only_reduction(item);
    const Shape matrix = matrix_of(item);
    const Shape shape = {ceil_div(matrix[0], run), matrix[1]};
    const BufferId runs = scratch_.of(loop.stores[0].buffer, reduce.type, shape);
    Compute compute = std::get<Compute>(item.task);

    Builder first(matrix);
    const std::vector<OpId> point = first.point(matrix);
    const OpId term = Rewriter(loop, first, {point[1]}).body_at(reduce, point[0]).front();
    first.store({.buffer = runs,
                 .index = {first.quotient(point[0], run), point[1]},
                 .value = term,
                 .accumulates = true,
                 .reducer = reduce.reducer,
                 .run = run},
                whole_box(shape));
    compute.loop = Shared(std::move(first).finish());
    tasks.emplace_back(compute);

    compute.loop = Shared(over_pieces(loop, reduce, runs, true, buffers_));
    tasks.emplace_back(std::move(compute));
  }

  Buffers& buffers_;
  const Machine& machine_;
  std::vector<Item> items_;
  PieceScratch scratch_;
};

}  // namespace

void reduce_both_ways(Program& program, const Machine& machine) {
  ColumnTurner turner(program.symbols.buffers, machine);
  for (Program::Entry& entry : program.graphs) turner.visit(entry.graph);
}

}  // namespace mudarun::optimizer
