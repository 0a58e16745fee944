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
        const OpId of_warp = builder_.affine(builder_.axis(1, {0, warps}), 1, row);
        const OpId of_lane = builder_.affine(builder_.axis(2, {0, kWarp}), 1, column);
        for (std::int64_t element = 0; element < tiled_.pack; ++element)
          stage({of_lane, tiled_.pack, element}, {of_warp}, puts);
        units.push_back(make_unit(of_warp, of_lane));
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

  // An offset along a side of the square, in packs of some size, and an element of that pack.
  struct Offset {
    OpId packs;
    std::int64_t pack = 1;
    std::int64_t element = 0;
  };

  OpId pack_in_domain(std::size_t axis, const Offset& at) {
    return builder_.flatten({square_[axis], at.packs}, {1, tiled_.side / at.pack});
  }
  OpId is_inside(std::size_t axis, const Offset& at) {
    return builder_.inside(pack_in_domain(axis, at), {0, loop_.domain[axis] / at.pack});
  }
  // The offset's coordinate along the axis, moved into the domain if it lies outside.
  OpId coordinate(std::size_t axis, const Offset& at) {
    const OpId nearest = builder_.clamp(pack_in_domain(axis, at), {0, loop_.domain[axis] / at.pack});
    return builder_.affine(nearest, at.pack, at.element);
  }

  // Adds the staged loads of one point to `list`, and gives the means to copy the rest of its work.
  Rewriter stage(const Offset& along_other, const Offset& along_last, std::vector<Staged>& list) {
    std::vector<OpId> point = square_;
    point[tiled_.other_axis] = coordinate(tiled_.other_axis, along_other);
    point.back() = coordinate(last_axis(), along_last);
    const auto in_square = [&](const Offset& at) { return builder_.affine(at.packs, at.pack, at.element); };
    const OpId cell = builder_.flatten({in_square(along_last), in_square(along_other)}, {tiled_.side, pitch()});
    Rewriter copy(loop_, builder_, point);
    for (std::size_t tile = 0; tile < tiled_.staged.size(); ++tile)
      list.push_back({copy(tiled_.staged[tile]), tile, cell});
    return copy;
  }

  Unit make_unit(OpId of_warp, OpId of_lane) {
    Unit unit{builder_.apply(Operation::BitAnd, is_inside(tiled_.other_axis, {of_warp}),
                             is_inside(last_axis(), {of_lane, tiled_.pack}))};
    for (std::int64_t element = 0; element < tiled_.pack; ++element) {
      Rewriter copy = stage({of_warp}, {of_lane, tiled_.pack, element}, unit.gets);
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
