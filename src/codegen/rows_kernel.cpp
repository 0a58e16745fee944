#include <deque>
#include <utility>

#include "codegen/kernel_writer.h"
#include "ir/rewriter.h"
#include "ir/rows.h"

namespace mudarun {
namespace {

// The kernel's own axes, beside kLaneAxis: the group, which of its rows it has come to, and the pass of a loop over a
// long row's points.
constexpr std::size_t kGroupAxis = 0;
constexpr std::size_t kTurnAxis = 1;
constexpr std::size_t kPassAxis = 2;

// Rewrites the loop as the ops of one thread, and prints those. A Reduce becomes the thread's share of its terms, and a
// Reduce of the shares along kLaneAxis. Walks of one length give a thread the same positions, so they share their ops:
// that is what keeps a row in registers.
class RowsKernel {
 public:
  RowsKernel(const LoopSchedule& schedule, const RowsSchedule& rows, KernelWriter kernel)
      : loop_(schedule.loop),
        geometry_(schedule.geometry),
        rows_(rows),
        kernel_(std::move(kernel)),
        builder_(loop_.domain),
        row_shape_(row_shape(loop_)),
        point_shape_(loop_.domain.begin() + static_cast<std::ptrdiff_t>(rows.row_axes), loop_.domain.end()),
        groups_(geometry_.grid[0] * geometry_.block[0] / rows.group),
        lane_(builder_.axis(kLaneAxis, {0, rows.group})) {
    kernel_.group_stride = rows.stride;
  }

  GeneratedKernel write() && {
    make_rows();
    std::vector<Effect> last = make_row_effects();
    Walk points;
    if (!point_shape_.empty()) points = walk(count_of(point_shape_), kPassAxis);
    const std::vector<Effect> looped = make_point_effects(points.looped, false);
    for (Effect& effect : make_point_effects(points.rest, true)) last.push_back(std::move(effect));

    OpWriter ops(kernel_, builder_, true);
    write_place();
    ops.write_all([](const Op& op) { return op.kind == Op::Kind::Total; });
    const auto write = [&] { write_row(ops, points.passes, looped, last); };
    rows_.turns > 1 ? write_turns(ops, write) : write();
    // A cluster's blocks get no more registers a thread than a full block would, so that several share a
    // multiprocessor.
    return std::move(kernel_).finish(geometry_, in_cluster() ? static_cast<int>(kMostThreads / geometry_.block[0]) : 0);
  }

 private:
  // A pack of positions that the thread takes. Past the end it repeats the last pack, and is not `live`.
  struct Step {
    OpId pack;
    OpId live;
  };
  struct Walk {
    std::int64_t passes = 0;
    OpId pass = 0;
    std::vector<Step> looped;  // in each pass
    std::vector<Step> rest;
  };
  struct Effect {
    OpId condition;
    std::vector<Store> stores;
  };

  // An element that a run accumulates into, which stays in a variable until the group has taken all its rows.
  struct Carried {
    OpId before;  // the op that the variable stands for
    OpId after;   // its value after the row in hand
    Scalar first;
  };

  static bool is_outside_loops(const Op& op) { return (op.axes & ~(1U << kLaneAxis)) >> kPassAxis == 0; }
  OpId both(OpId a, OpId b) { return builder_.apply(Operation::BitAnd, a, b); }

  Walk walk(std::int64_t length, std::size_t pass_axis) {
    const std::int64_t packs = length / rows_.pack;
    const std::int64_t steps = ceil_div(packs, rows_.group);
    Walk made{steps > rows_.kept ? packs / (rows_.group * rows_.unroll) : 0, 0, {}, {}};
    const auto step = [&](OpId number) {
      const OpId pack = builder_.flatten({number, lane_}, {steps, rows_.group});
      return Step{builder_.clamp(pack, {0, packs}), builder_.inside(pack, {0, packs})};
    };
    if (made.passes > 0) made.pass = builder_.axis(pass_axis, {0, made.passes});
    for (std::int64_t at = 0; at < rows_.unroll && made.passes > 0; ++at)
      made.looped.push_back(step(builder_.affine(made.pass, rows_.unroll, at)));
    for (std::int64_t at = made.passes * rows_.unroll; at < steps; ++at) made.rest.push_back(step(builder_.index(at)));
    return made;
  }

  // Pairwise, which rounds less than one after another and leaves the additions independent.
  OpId combine(Reducer reducer, std::span<const OpId> terms) {
    if (terms.size() == 1) return terms[0];
    const OpId first = combine(reducer, terms.first(terms.size() / 2));
    return builder_.apply(operation_of(reducer), first, combine(reducer, terms.subspan(terms.size() / 2)));
  }

  OpId share_out(const Op& reduce, Rewriter& row) {
    std::vector<OpId> checks;
    const auto terms_of = [&](const std::vector<Step>& steps) {
      std::vector<OpId> terms;
      for (const Step& step : steps) {
        std::vector<OpId> packed;
        for (std::int64_t at = 0; at < rows_.pack; ++at) {
          const std::vector<OpId> args = row.body_at(reduce, builder_.affine(step.pack, rows_.pack, at));
          packed.push_back(args[0]);
          checks.insert(checks.end(), args.begin() + 1, args.end());
        }
        const OpId term = combine(reduce.reducer, packed);
        terms.push_back(builder_.select(step.live, term, builder_.constant(identity_of(reduce.reducer, reduce.type))));
      }
      return terms;
    };
    const Walk steps = walk(reduce.window[0].size(), kFirstInnerAxis);
    std::vector<OpId> terms = terms_of(steps.looped);
    if (!terms.empty()) {
      checks.insert(checks.begin(), combine(reduce.reducer, terms));
      terms = {builder_.reduce(reduce.reducer, steps.pass, checks)};
    }
    for (const OpId term : terms_of(steps.rest)) terms.push_back(term);
    return builder_.reduce(reduce.reducer, lane_, {combine(reduce.reducer, terms)});
  }

  // A thread that repeats another's work may read what that one has overwritten, so its checks must not fail.
  std::optional<OpId> guard_check(const Op& op, Rewriter& copy, OpId live) {
    if (op.kind != Op::Kind::Checked && op.kind != Op::Kind::Require) return std::nullopt;
    const OpId value = copy(op.args[0]);
    const Scalar harmless = Scalar::of(op.kind == Op::Kind::Require).to(builder_[value].type);
    return builder_.remake(op, {builder_.select(live, value, builder_.constant(harmless))});
  }

  // The coordinates of element `at` of a pack, where packs run along the last axis of `shape`.
  std::vector<OpId> coordinates(OpId pack, Shape shape, std::int64_t width, std::int64_t at) {
    if (shape.empty()) return {};
    shape.back() /= width;
    std::vector<OpId> point = builder_.unflatten(pack, shape);
    point.back() = builder_.affine(point.back(), width, at);
    return point;
  }

  void make_rows() {
    const Range all{0, count_of(row_shape_) / rows_.row_pack};
    group_ = builder_.axis(kGroupAxis, {0, groups_});
    turn_ = builder_.axis(kTurnAxis, {0, rows_.turns});
    number_ = builder_.flatten({group_, turn_}, {groups_, rows_.turns});
    has_row_ = builder_.inside(number_, all);
    for (std::int64_t at = 0; at < rows_.row_pack; ++at) {
      row_ = coordinates(builder_.clamp(number_, all), row_shape_, rows_.row_pack, at);
      copies_.emplace_back(loop_, builder_, row_, [this](const Op& op, Rewriter& copy) {
        return op.kind == Op::Kind::Reduce && !op.is_inner() ? share_out(op, copy) : guard_check(op, copy, has_row_);
      });
    }
    // Each reduction is made for all the thread's rows before the next, so that those rows share one walk.
    for (OpId id = 0; id < loop_.ops.size(); ++id) {
      const Op& op = loop_.ops[id];
      if (!is_of_row(op.axes) || !(op.can_fail() || op.kind == Op::Kind::Reduce)) continue;
      for (Rewriter& copy : copies_) copy(id);
    }
  }

  bool is_of_row(std::uint32_t axes) const { return axes >> rows_.row_axes == 0; }
  bool is_of_row(const Store& store) const {
    return point_shape_.empty() || (!store.accumulates && is_of_row(axes_of(loop_, store)));
  }

  std::vector<Effect> make_row_effects() {
    const OpId leads = both(has_row_, builder_.inside(lane_, {0, 1}));
    std::vector<Effect> effects = {{leads, {}}, {both(leads, builder_.inside(number_, {0, 1})), {}}};
    for (Rewriter& copy : copies_) {
      for (const Store& store : loop_.stores) {
        if (is_of_row(store)) effects[loop_.happens_once(store) ? 1 : 0].stores.push_back(copy(store));
      }
    }
    return effects;
  }

  // The store with a `run`, as an update of this group's own element in the point's column.
  Store update_of_run(const Store& store, Rewriter& copy, OpId column) {
    const Shape& shape = kernel_.buffers[store.buffer].shape;
    Store own = store;
    own.index = {builder_.flatten({builder_.clamp(group_, {0, shape[0]}), column}, shape)};
    own.value = copy(store.value);
    return in_row_order(builder_, std::move(own), builder_.inside(turn_, {0, 1}));
  }

  // Keeps the element that `update` changes in a variable. `results` gets the store that writes it after the last row.
  void carry(Store update, Effect& results) {
    const OpId before = builder_[update.value].args[0];
    carried_.push_back(
        {before, builder_.select(has_row_, update.value, before), identity_of(update.reducer, builder_[before].type)});
    update.value = before;
    results.stores.push_back(std::move(update));
  }

  // With `carries`, the steps are few enough for what they accumulate to stay in registers.
  std::vector<Effect> make_point_effects(const std::vector<Step>& steps, bool carries) {
    const Range runs{0, ceil_div(count_of(row_shape_), rows_.turns)};
    std::vector<Effect> effects;
    for (const Step& step : steps) {
      Effect effect{both(has_row_, step.live), {}};
      Effect results{both(builder_.inside(group_, runs), step.live), {}};
      for (std::int64_t at = 0; at < rows_.pack; ++at) {
        std::vector<OpId> point = row_;
        for (const OpId coordinate : coordinates(step.pack, point_shape_, rows_.pack, at)) point.push_back(coordinate);
        Rewriter copy(loop_, builder_, point, [&](const Op& op, Rewriter& self) {
          if (!is_of_row(op.axes)) return guard_check(op, self, effect.condition);
          return std::optional(copies_.front()(static_cast<OpId>(&op - loop_.ops.data())));
        });
        copy.copy_checks();
        for (const Store& store : loop_.stores) {
          if (is_of_row(store)) continue;
          Store own = store.run > 1 ? update_of_run(store, copy, point.back()) : copy(store);
          store.run > 1 && carries ? carry(std::move(own), results) : effect.stores.push_back(std::move(own));
        }
      }
      effects.push_back(std::move(effect));
      results_of_run_.push_back(std::move(results));
    }
    return effects;
  }

  bool in_cluster() const { return geometry_.cluster > 1; }

  // Which lane of which group the thread is.
  void write_place() {
    if (in_cluster()) {
      kernel_.line("using Blocks = Cluster<{}, {}>;", geometry_.cluster, geometry_.block[0]);
      kernel_.line("__shared__ Blocks::Mailbox mailbox;\nBlocks cluster(mailbox);");
      kernel_.line("const int a{} = cluster.thread(), a{} = blockIdx.x / {};", kLaneAxis, kGroupAxis,
                   geometry_.cluster);
      return;
    }
    kernel_.line("const int a{} = threadIdx.x / {} % {};", kLaneAxis, rows_.stride, rows_.group);
    kernel_.line("const {0} a{1} = {0}(blockIdx.x) * {2} + int(threadIdx.x / {3} * {4} + threadIdx.x % {4});",
                 fits_int(groups_) ? "int" : "i64", kGroupAxis, geometry_.block[0] / rows_.group,
                 rows_.group * rows_.stride, rows_.stride);
  }

  void write_barrier() {
    if (rows_.group == 1) return;
    kernel_.line("{}();", in_cluster()                         ? "sync_cluster"
                          : rows_.group * rows_.stride > kWarp ? "__syncthreads"
                                                               : "__syncwarp");
  }

  // `looped` happens in each of the passes over a long row's points, and `last` after them.
  void write_row(OpWriter& ops, std::int64_t passes, const std::vector<Effect>& looped,
                 const std::vector<Effect>& last) {
    // Every reduction ends before the first store, so a row may be overwritten in place.
    ops.write_all([](const Op& op) { return (op.kind == Op::Kind::Reduce || op.can_fail()) && is_outside_loops(op); });
    // Every thread of a group makes the row's checks, so none may see what the first goes on to store.
    if (loop_.can_fail()) write_barrier();
    if (!looped.empty()) {
      ops.write_all([](const Op& op) { return (op.axes >> kPassAxis) == 0 && op.kind != Op::Kind::Affine; });
      kernel_.line("#pragma unroll 1\nfor ({0} a{1} = 0; a{1} < {2}; ++a{1}) {{", fits_int(passes) ? "int" : "i64",
                   kPassAxis, passes);
      ops.in_scope([&] {
        ops.write_all([](const Op& op) { return op.can_fail() && (op.axes & kInnerAxes & ~(1U << kLaneAxis)) == 0; });
        write_effects(ops, looped);
      });
      kernel_.line("}}");
    }
    for (const Carried& each : carried_) ops(each.after);
    write_effects(ops, last);
  }

  template <class Write>
  void write_turns(OpWriter& ops, const Write& write_turn) {
    for (const Carried& each : carried_) {
      const std::string variable = kernel_.fresh_name();
      kernel_.line("{} {} = {};", name_of(each.first.type), variable, literal(each.first));
      ops.bind(each.before, variable);
    }
    kernel_.line("#pragma unroll 1\nfor (int a{0} = 0; a{0} < {1}; ++a{0}) {{", kTurnAxis, rows_.turns);
    ops.in_scope([&] {
      write_turn();
      for (const Carried& each : carried_) kernel_.line("{} = {};", ops(each.before), ops(each.after));
    });
    // In a block, the next row's reductions use the same shared memory.
    if (loop_.has_reduce_ops() && !in_cluster()) write_barrier();
    kernel_.line("}}");
    write_effects(ops, results_of_run_);
  }

  // All values come first, so that their loads are in flight together.
  void write_effects(OpWriter& ops, const std::vector<Effect>& effects) {
    std::string text;
    for (const Effect& effect : effects) {
      if (effect.stores.empty()) continue;
      const std::string stores = ops.stores(effect.stores);
      text += fmt::format("if ({}) {{\n{}\n}}\n", ops(effect.condition), stores);
    }
    kernel_.line("{}", text);
  }

  const Loop& loop_;
  const Geometry& geometry_;
  const RowsSchedule& rows_;
  KernelWriter kernel_;
  Builder builder_;
  Shape row_shape_;
  Shape point_shape_;    // of one row
  std::int64_t groups_;  // in the grid
  OpId lane_;
  OpId group_ = 0;
  OpId turn_ = 0;
  OpId number_ = 0;  // of the row in hand, or of the pack of rows
  OpId has_row_ = 0;
  std::vector<OpId> row_;
  std::deque<Rewriter> copies_;  // of what is the same along a row, for each row that the thread takes
  std::vector<Carried> carried_;
  std::vector<Effect> results_of_run_;
};

}  // namespace

GeneratedKernel write_kernel(const LoopSchedule& schedule, const RowsSchedule& rows, const Compute& /*compute*/,
                             KernelWriter kernel) {
  return RowsKernel(schedule, rows, std::move(kernel)).write();
}

}  // namespace mudarun
