#include <utility>

#include "codegen/kernel_writer.h"
#include "ir/rewriter.h"

namespace mudarun {
namespace {

// The threads pass over their square twice. First a warp's lanes run along the other axis, and put the staged loads in
// shared memory. Then they run along the last axis, and do the loop's work.
class TiledKernel {
 public:
  TiledKernel(const LoopSchedule& schedule, const TiledSchedule& tiled, KernelWriter kernel)
      : loop_(schedule.loop),
        geometry_(schedule.geometry),
        tiled_(tiled),
        kernel_(std::move(kernel)),
        builder_(loop_.domain) {
    Shape squares = loop_.domain;
    for (const std::size_t axis : {tiled.other_axis, squares.size() - 1})
      squares[axis] = ceil_div(squares[axis], tiled.side);
    square_ = builder_.unflatten(builder_.axis(0, {0, count_of(squares)}), squares);
  }

  GeneratedKernel write() && {
    std::vector<Staged> puts;
    std::vector<Unit> units;
    const std::int64_t warps = geometry_.block[0] / kWarp;
    for (std::int64_t row = 0; row < tiled_.side; row += warps) {
      for (std::int64_t column = 0; column < tiled_.side / tiled_.pack; column += kWarp) {
        const OpId slow = builder_.affine(builder_.axis(1, {0, warps}), 1, row);
        const OpId fast = builder_.affine(builder_.axis(2, {0, kWarp}), 1, column);
        add_puts(slow, fast, puts);
        units.push_back(make_unit(slow, fast));
      }
    }
    OpWriter ops(kernel_, builder_, tiled_.pack > 1);
    kernel_.line("const int a0 = blockIdx.x, a1 = threadIdx.x / {0}, a2 = threadIdx.x % {0};", kWarp);
    std::vector<std::string> tiles;
    for (const OpId load : tiled_.staged)
      tiles.push_back(kernel_.shared_array(loop_.ops[load].type, tiled_.side * pitch()));
    const auto cell_of = [&](const Staged& each) { return fmt::format("{}[{}]", tiles[each.tile], ops(each.cell)); };
    std::string statements;
    for (const Staged& put : puts) {
      const std::string value = ops(put.load);
      statements += fmt::format("{} = {};\n", cell_of(put), value);
    }
    kernel_.line("{}__syncthreads();", std::exchange(statements, {}));
    for (const Unit& unit : units) {
      for (const Staged& get : unit.gets) {
        if (builder_[get.load].kind == Op::Kind::Load) ops.bind(get.load, cell_of(get));
      }
      const std::string stores = ops.stores(unit.stores);
      statements += fmt::format("if ({}) {{\n{}\n}}\n", ops(unit.inside), stores);
    }
    kernel_.line("{}", statements);
    return std::move(kernel_).finish(geometry_);
  }

 private:
  // A load at one point, and where shared memory holds its value.
  struct Staged {
    OpId load;
    std::size_t tile;
    OpId cell;
  };
  // The work on a pack of points.
  struct Unit {
    OpId inside = 0;
    std::vector<Staged> gets{};
    std::vector<Store> stores{};
  };

  // A column of the tile then lies in different banks.
  std::int64_t pitch() const { return tiled_.side + 1; }
  std::size_t last_axis() const { return loop_.domain.size() - 1; }

  // Moves `point` to an offset in the square, which counts packs of that size, and keeps it in the domain. Gives
  // whether it was there already.
  OpId move(std::vector<OpId>& point, std::size_t axis, OpId offset, std::int64_t pack, std::int64_t lane) {
    const OpId unit = builder_.flatten({square_[axis], offset}, {1, tiled_.side / pack});
    const Range units{0, loop_.domain[axis] / pack};
    point[axis] = builder_.affine(builder_.clamp(unit, units), pack, lane);
    return builder_.inside(unit, units);
  }

  void stage(Rewriter& copy, OpId along_last, OpId along_other, std::vector<Staged>& list) {
    const OpId cell = builder_.flatten({along_last, along_other}, {tiled_.side, pitch()});
    for (std::size_t tile = 0; tile < tiled_.staged.size(); ++tile)
      list.push_back({copy(tiled_.staged[tile]), tile, cell});
  }

  void add_puts(OpId slow, OpId fast, std::vector<Staged>& puts) {
    std::vector<OpId> point = square_;
    move(point, last_axis(), slow, 1, 0);
    for (std::int64_t lane = 0; lane < tiled_.pack; ++lane) {
      move(point, tiled_.other_axis, fast, tiled_.pack, lane);
      Rewriter copy(loop_, builder_, point);
      stage(copy, slow, builder_.affine(fast, tiled_.pack, lane), puts);
    }
  }

  Unit make_unit(OpId slow, OpId fast) {
    Unit unit;
    std::vector<OpId> point = square_;
    const OpId has_row = move(point, tiled_.other_axis, slow, 1, 0);
    for (std::int64_t lane = 0; lane < tiled_.pack; ++lane) {
      unit.inside = builder_.apply(Operation::BitAnd, has_row, move(point, last_axis(), fast, tiled_.pack, lane));
      Rewriter copy(loop_, builder_, point);
      stage(copy, builder_.affine(fast, tiled_.pack, lane), slow, unit.gets);
      for (const Store& store : loop_.stores) unit.stores.push_back(copy(store));
    }
    return unit;
  }

  const Loop& loop_;
  const Geometry& geometry_;
  const TiledSchedule& tiled_;
  KernelWriter kernel_;
  Builder builder_;
  std::vector<OpId> square_;
};

}  // namespace

GeneratedKernel write_kernel(const LoopSchedule& schedule, const TiledSchedule& tiled, const Compute& /*compute*/,
                             KernelWriter kernel) {
  return TiledKernel(schedule, tiled, std::move(kernel)).write();
}

}  // namespace mudarun
