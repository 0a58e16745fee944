#include "base/text.h"
#include "codegen/kernel_writer.h"
#include "ir/rewriter.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

class FlatKernel {
 public:
  FlatKernel(const LoopSchedule& schedule, const FlatSchedule& flat, const Compute& compute, KernelWriter kernel)
      : compute_(compute),
        loop_(schedule.loop),
        geometry_(schedule.geometry),
        flat_(flat),
        kernel_(std::move(kernel)),
        builder_(loop_.domain),
        wide_(!fits_int(loop_.points() + volume(geometry_.grid) * volume(geometry_.block) * flat.unroll)) {}

  GeneratedKernel write() && {
    const std::vector<Unit> units = make_units();
    const std::optional<Unit> tail = loop_.points() % flat_.pack != 0 ? std::optional(make_tail()) : std::nullopt;
    OpWriter ops(kernel_, builder_, loop_.points() > 1);
    write_thread_index();
    for (const Reduction& reduction : loop_.reductions) {
      totals_.push_back(kernel_.fresh_name());
      kernel_.line("auto {} = {};", totals_.back(), identity(reduction));
      if (carries(reduction)) kernel_.line("f64 {}_carried = 0;", totals_.back());
    }
    start_private_copies();
    if (loop_.points() == 1 || flat_.strides) ops.write_all([](const Op& op) { return op.kind == Op::Kind::Total; });
    // One point may read what it then overwrites, so no other thread may go on to check it.
    if (loop_.points() == 1 && loop_.reductions.empty()) kernel_.line("if (first != 0) return;");
    const auto write_uniform = [&] {
      ops.write_all([](const Op& op) {
        return op.axes == 0 &&
               (op.reads() || op.kind == Op::Kind::Failed || (!op.args.empty() && op.kind != Op::Kind::Affine));
      });
    };
    if (flat_.strides) {
      write_uniform();
      ops.in_scope([&] { write_units(ops, units, write_uniform); });
    } else {
      write_units(ops, units, write_uniform);
    }
    if (tail) {
      kernel_.line("if (first < {}) {{", loop_.points() % flat_.pack);
      kernel_.line("const {} a{} = {} * {} + first;", index_type(), flat_.unroll, flat_.pack, count_);
      ops.in_scope([&] { write_work(ops, {*tail}, {"true"}); });
      kernel_.line("}}");
    }
    write_once(ops, units.front().points.front());
    write_partials(ops);
    finish_private_copies(ops);
    const bool resident = flat_.strides && !compute_.geometry && !loop_.reductions.empty();
    return std::move(kernel_).finish(geometry_, resident ? tuning::kReducingBlocks : 0);
  }

 private:
  struct Point {
    std::vector<Store> stores;
    std::vector<OpId> reduced;
  };
  struct Unit {
    std::vector<Point> points;
    std::uint32_t axis_bit;
  };

  std::string_view index_type() const { return wide_ ? "i64" : "int"; }
  std::string identity(const Reduction& reduction) const {
    return literal(identity_of(reduction.reducer, loop_.ops[reduction.value].type));
  }

  bool carries(const Reduction& reduction) const {
    return flat_.long_runs && reduction.reducer == Reducer::Sum && loop_.ops[reduction.value].type == Type::F32;
  }

  Point make_point(std::vector<OpId> coordinates) {
    Rewriter copy(loop_, builder_, std::move(coordinates));
    copy.copy_checks();
    Point point;
    for (const Store& store : loop_.stores) point.stores.push_back(copy(store));
    for (const Reduction& reduction : loop_.reductions) point.reduced.push_back(copy(reduction.value));
    return point;
  }

  std::vector<Unit> make_units() {
    Shape shape = loop_.domain;
    if (!shape.empty()) shape.back() /= flat_.pack;
    std::vector<Unit> units;
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(flat_.unroll); ++axis) {
      const std::vector<OpId> first = builder_.unflatten(builder_.axis(axis, {0, count_of(shape)}), shape);
      units.push_back({{}, 1U << axis});
      for (std::int64_t lane = 0; lane < flat_.pack; ++lane) {
        std::vector<OpId> coordinates = first;
        if (!shape.empty()) coordinates.back() = builder_.affine(first.back(), flat_.pack, lane);
        units.back().points.push_back(make_point(std::move(coordinates)));
      }
    }
    return units;
  }

  Unit make_tail() {
    const auto axis = static_cast<std::size_t>(flat_.unroll);
    // The range starts a point early, so that a tail of one point is still a variable.
    return {{make_point({builder_.axis(axis, {loop_.points() / flat_.pack * flat_.pack - 1, loop_.points()})})},
            1U << axis};
  }

  void write_thread_index() {
    const bool flat = geometry_.block[0] == volume(geometry_.block) && geometry_.grid[0] == volume(geometry_.grid);
    kernel_.line("const int thread = {};",
                 flat ? "threadIdx.x" : "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)");
    kernel_.line("const {} block = {};", index_type(),
                 flat ? "blockIdx.x" : "blockIdx.x + i64(gridDim.x) * (blockIdx.y + gridDim.y * blockIdx.z)");
    kernel_.line("const {} first = block * {} + thread;", index_type(), volume(geometry_.block) * flat_.unroll);
    count_ = kernel_.size(loop_.points() / flat_.pack, wide_);
  }

  template <class WriteUniform>
  void write_units(OpWriter& ops, const std::vector<Unit>& units, const WriteUniform& write_uniform) {
    const std::int64_t threads = volume(geometry_.block);
    if (flat_.strides) {
      kernel_.line("for ({} at = first; at < {}; at += {}) {{", index_type(), count_,
                   kernel_.size(volume(geometry_.grid) * threads * flat_.unroll, wide_));
    }
    std::vector<std::string> live;
    for (std::int64_t unit = 0; unit < flat_.unroll; ++unit) {
      const std::string at = fmt::format("{} + {}", flat_.strides ? "at" : "first", unit * threads);
      live.push_back(flat_.strides && unit == 0 ? "true" : fmt::format("{} < {}", at, count_));
      kernel_.line("const {} a{} = {} ? {} : {} - 1;", index_type(), unit, live.back(), at, count_);
    }
    // Loads go first, so that they are in flight while the totals are being added up.
    ops.write_all([&](const Op& op) { return op.kind == Op::Kind::Load && op.axes < 1U << units.size(); });
    if (!flat_.strides) write_uniform();
    write_work(ops, units, live);
    for (std::size_t each = 0; each < totals_.size(); ++each) {
      if (carries(loop_.reductions[each])) kernel_.line("{0}_carried += {0};\n{0} = 0;", totals_[each]);
    }
    if (flat_.strides) kernel_.line("}}");
  }

  void write_work(OpWriter& ops, const std::vector<Unit>& units, const std::vector<std::string>& live) {
    std::vector<std::string> effects;
    for (std::size_t at = 0; at < units.size(); ++at) {
      const Unit& unit = units[at];
      ops.write_all([&](const Op& op) { return op.can_fail() && !op.is_inner() && (op.axes & unit.axis_bit) != 0; });
      std::vector<std::string> statements;
      std::vector<Store> direct;
      for (const Point& point : unit.points) {
        for (std::size_t which = 0; which < loop_.stores.size(); ++which) {
          if (private_copies_.contains(which)) {
            statements.push_back(private_statement(ops, point.stores[which], private_copies_[which]));
          } else if (!loop_.happens_once(loop_.stores[which])) {
            direct.push_back(point.stores[which]);
          }
        }
      }
      statements.push_back(ops.stores(direct));
      for (std::size_t each = 0; each < totals_.size(); ++each) {
        for (const Point& point : unit.points) {
          statements.push_back(fmt::format("{0} = combine<{1}, decltype({0})>({0}, {2});", totals_[each],
                                           reducer_name(loop_.reductions[each].reducer), ops(point.reduced[each])));
        }
      }
      effects.push_back(fmt::format("if ({}) {{\n{}\n}}", live[at], join(statements, "\n")));
    }
    kernel_.line("{}", join(effects, "\n"));
  }

  std::string private_identity(const Store& store) const {
    return literal(identity_of(store.reducer, kernel_.buffers[store.buffer].type));
  }

  void start_private_copies() {
    for (const std::size_t which : flat_.private_stores) {
      const Buffer& buffer = kernel_.buffers[loop_.stores[which].buffer];
      private_copies_[which] = kernel_.shared_array(buffer.type, count_of(buffer.shape));
      kernel_.line("for (int at = thread; at < {}; at += {}) {}[at] = {};", count_of(buffer.shape),
                   kernel_.block_threads, private_copies_[which], private_identity(loop_.stores[which]));
    }
    if (!private_copies_.empty()) kernel_.line("__syncthreads();");
  }

  static std::string private_statement(OpWriter& ops, const Store& store, const std::string& copy) {
    const std::string position = ops.linear(ops.position_of(store.buffer, store.index));
    const std::string value = ops(store.value);
    return fmt::format("if ({0}) accumulate_shared<{1}>({2} + ({3}), decltype(+*{2})({4}));",
                       store.mask ? ops(*store.mask) : "true", reducer_name(store.reducer), copy, position, value);
  }

  void finish_private_copies(OpWriter& ops) {
    if (!private_copies_.empty()) kernel_.line("__syncthreads();");
    for (const auto& [which, copy] : private_copies_) {
      const Store& store = loop_.stores[which];
      kernel_.line(
          "for (int at = thread; at < {0}; at += {1})\nif ({2}[at] != {3}) accumulate<{4}>({5} + at, {2}[at]);",
          count_of(kernel_.buffers[store.buffer].shape), kernel_.block_threads, copy, private_identity(store),
          reducer_name(store.reducer), ops.address(store.buffer, {}));
    }
  }

  void write_once(OpWriter& ops, const Point& point) {
    std::vector<std::string> statements;
    for (std::size_t store = 0; store < loop_.stores.size(); ++store) {
      if (!loop_.happens_once(loop_.stores[store])) continue;
      statements.push_back(ops.stores({&point.stores[store], 1}));
      if (compute_.signal && compute_.signal->flag == loop_.stores[store].buffer)
        statements.push_back(signal_statement(*compute_.signal, ops(point.stores[store].value)));
    }
    if (!statements.empty()) kernel_.line("if (first == 0) {{\n{}\n}}", join(statements, "\n"));
  }

  std::string signal_statement(const Signal& signal, const std::string& value) {
    const std::string target = signal.targets_self ? "current_graph()" : kernel_.handle();
    if (signal.kind == Signal::Kind::Condition) return fmt::format("cudaGraphSetConditional({}, {});", target, value);
    const std::string failure = kernel_.failure();
    return fmt::format("if (const int error = {} ? launch_graph({}, {}) : 0) fail({}, {}, error);", value, target,
                       signal.kind == Signal::Kind::TailLaunch, failure, kernel_.size(signal.site, false));
  }

  void write_partials(OpWriter& ops) {
    const std::int64_t threads = volume(geometry_.block);
    for (std::size_t each = 0; each < totals_.size(); ++each) {
      const Reduction& reduction = loop_.reductions[each];
      if (carries(reduction)) kernel_.line("{0} = f32({0}_carried + {0});", totals_[each]);
      const std::string shared =
          kernel_.shared_array(loop_.ops[reduction.value].type, kernel_.whole_warps ? threads / kWarp : threads);
      kernel_.line("{0} = reduce_by_{1}<{2}, {3}>({0}, {4}, {5}, thread);", totals_[each],
                   kernel_.whole_warps ? "warps" : "threads", reducer_name(reduction.reducer), threads,
                   identity(reduction), shared);
      kernel_.line("if (thread == 0) ({})[block] = {};", ops.address(reduction.buffer, {}), totals_[each]);
    }
  }

  const Compute& compute_;
  const Loop& loop_;
  const Geometry& geometry_;
  const FlatSchedule& flat_;
  KernelWriter kernel_;
  Builder builder_;  // the loop's ops, once for each point that a thread takes at a time
  bool wide_;        // positions need 64 bits
  std::string count_;
  std::vector<std::string> totals_;
  std::map<std::size_t, std::string> private_copies_;  // by the store's place in the loop
};

}  // namespace

GeneratedKernel write_kernel(const LoopSchedule& schedule, const FlatSchedule& flat, const Compute& compute,
                             KernelWriter kernel) {
  return FlatKernel(schedule, flat, compute, std::move(kernel)).write();
}

}  // namespace mudarun
