#include "eval/host_loop.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <optional>

#include "eval/elements.h"
#include "schedule/tuning.h"

namespace mudarun {

// One thread's means of running stretches of the loop.
class HostLoop::Worker {
 public:
  Worker(const HostLoop& loop, const Bindings& bindings)
      : program_(loop.program_), ticket_(*loop.ticket_), bindings_(bindings) {
    totals_.reserve(program_.loop.reductions.size());
    for (const Reduction& reduction : program_.loop.reductions)
      total_bits_.push_back(&totals_.emplace_back(reduction.reducer, program_.loop.ops[reduction.value].type).bits());
  }

  void run(Range points) {
    if (code_ == nullptr && bindings_.compiled != nullptr && program_.compiles)
      code_ = bindings_.compiled->find(ticket_, program_, bindings_.buffers, points.size() * program_.point_cost);
    if (code_ == nullptr) return evaluate(points);
    span_ = {points, total_bits_.data()};
    if (!arguments_)
      arguments_.emplace(ticket_.kernel, bindings_.addresses, bindings_.arguments, &bindings_.failure,
                         reinterpret_cast<std::uintptr_t>(&span_));
    code_(arguments_->pointers());
  }

  // Stores the whole reductions of the points since the last call, as that partial result.
  void store_totals(std::int64_t partial) {
    for (std::size_t each = 0; each < totals_.size(); ++each) {
      const Scalar total = totals_[each].take();
      total.write(bindings_.address(program_.loop.reductions[each].buffer) + partial * size_bytes(total.type));
    }
  }

 private:
  void evaluate(Range points) {
    BlockEvaluator& block = block_ ? *block_ : block_.emplace(program_, bindings_);
    for (std::int64_t at = points.low; at < points.high;) {
      const std::int64_t count = block.run(at, points.high);
      for (std::size_t each = 0; each < totals_.size(); ++each)
        totals_[each].add(block.values(program_.loop.reductions[each].value), count);
      at += count;
    }
  }

  const LoopProgram& program_;
  CompiledLoops::Ticket& ticket_;
  const Bindings& bindings_;
  std::vector<elements::Accumulator> totals_;
  std::vector<unsigned long long*> total_bits_;
  std::optional<BlockEvaluator> block_;
  CompiledLoops::Code code_ = nullptr;
  HostSpan span_{};
  std::optional<KernelArguments> arguments_;
};

HostLoop::HostLoop(const Loop& loop, const Buffers& buffers)
    : program_(loop, buffers), points_in_row_(loop.domain.empty() ? 1 : loop.points() / loop.domain[0]) {}

void HostLoop::run(const Bindings& bindings) const {
  if (program_.private_parts > 0) return run_private_parts(bindings);
  const std::int64_t segments = std::max(program_.loop.partials(), ceil_div(points(), program_.segment_points));
  const std::int64_t grain = ceil_div(tuning::kHostWorkOfTask, program_.segment_points * program_.point_cost);
  if (program_.scatters || segments <= grain) return run_segments(bindings, {0, segments});
  tbb::parallel_for(tbb::blocked_range<std::int64_t>(0, segments, static_cast<std::size_t>(grain)),
                    [&](const tbb::blocked_range<std::int64_t>& range) {
                      run_segments(bindings, {range.begin(), range.end()});
                    });
}

void HostLoop::run_points(const Bindings& bindings, Range points) const { Worker(*this, bindings).run(points); }

void HostLoop::run_segments(const Bindings& bindings, Range segments) const {
  Worker worker(*this, bindings);
  const std::int64_t length = program_.segment_points;
  // Plain segments go several at a time, but not all, so that the thread notices when code has been compiled.
  const bool plain = program_.loop.reductions.empty() && program_.tile_lines == 0;
  const std::int64_t stride = plain ? ceil_div(tuning::kHostWorkOfCall, length * program_.point_cost) : 1;
  for (std::int64_t segment = segments.low; segment < segments.high; segment += stride) {
    const Range all = Range{segment * length, std::min(segment + stride, segments.high) * length}.meet({0, points()});
    if (program_.tile_lines == 0) {
      if (!all.empty()) worker.run(all);
      worker.store_totals(segment);
      continue;
    }
    const std::int64_t width = program_.loop.domain.back();
    for (std::int64_t column = 0; column < width; column += tuning::kHostTileWidth) {
      for (std::int64_t line = all.low; line < all.high; line += width)
        worker.run({line + column, line + std::min(column + tuning::kHostTileWidth, width)});
    }
  }
}

void HostLoop::run_private_parts(const Bindings& bindings) const {
  std::map<BufferId, const Store*> targets;
  for (const Store& store : program_.loop.stores) {
    if (store.accumulates) targets.emplace(store.buffer, &store);
  }
  std::vector<std::map<BufferId, Array>> copies(static_cast<std::size_t>(program_.private_parts));
  tbb::parallel_for(std::int64_t{0}, program_.private_parts, [&](std::int64_t part) {
    std::vector<std::byte*> addresses(bindings.addresses.begin(), bindings.addresses.end());
    for (const auto& [id, store] : targets) {
      const Buffer& buffer = bindings.buffers[id];
      const Array& copy = copies[part].try_emplace(id, buffer.type, buffer.shape).first->second;
      elements::fill(identity_of(store->reducer, buffer.type), copy->data, copy->count());
      addresses[static_cast<std::size_t>(id)] = copy->data;
    }
    Bindings own = bindings;
    own.addresses = addresses;
    run_points(own, Range{part * program_.segment_points, (part + 1) * program_.segment_points}.meet({0, points()}));
  });
  for (const auto& [id, store] : targets) {
    const ArrayRef target = bindings.array(id);
    std::vector<std::int64_t> positions(static_cast<std::size_t>(target.count()));
    for (const std::map<BufferId, Array>& part : copies) {
      // Elements that nothing was added to may be another node's.
      const Array& copy = part.at(id);
      const Scalar identity = identity_of(store->reducer, target.type);
      for (std::int64_t at = 0; at < target.count(); ++at) positions[at] = copy->at(at) == identity ? -1 : at;
      elements::scatter_combining(store->reducer, target.type, copy->data, positions.data(), target.data,
                                  target.count());
    }
  }
}

}  // namespace mudarun
