#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "ir/collapse.h"
#include "ir/cost.h"
#include "schedule/loop_schedule.h"
#include "schedule/tuning.h"

namespace mudarun {

std::optional<LoopSchedule> schedule_tiled(const Loop& loop, const Buffers& buffers) {
  using namespace tuning;
  if (loop.domain.size() < 2 || loop.domain.back() < kShortestTiledAxis || loop.points() < kFewestTiledPoints ||
      loop.can_fail() || code_size(loop) > kLongestPackedFormula / 4)
    return std::nullopt;
  const std::size_t last = loop.domain.size() - 1;
  if (std::ranges::any_of(loop.stores, [&](const Store& store) {
        return store.accumulates || std::abs(step_along(loop, linear_form(loop.ops, store.index[0]), last)) != 1;
      }))
    return std::nullopt;
  for (std::size_t axis = last; axis-- > 0;) {
    TiledSchedule tiled{axis};
    std::int64_t bytes = 0;
    std::int64_t narrowest = kPackBytes;
    for (OpId id = 0; id < loop.ops.size() && loop.domain[axis] >= kShortestTiledAxis; ++id) {
      const Op& op = loop.ops[id];
      if (op.kind != Op::Kind::Load) continue;
      const Linear address = address_of(loop.ops, op.args, buffers[op.buffer]);
      if (std::abs(step_along(loop, address, axis)) != 1 ||
          std::abs(step_along(loop, address, last)) < kShortestTiledStep ||
          (bytes + size_bytes(op.type)) * kSmallTile * (kSmallTile + 1) > kMostTileBytes)
        continue;
      tiled.staged.push_back(id);
      bytes += size_bytes(op.type);
      narrowest = std::min(narrowest, size_bytes(op.type));
    }
    if (tiled.staged.empty()) continue;
    const auto takes = [&](std::int64_t side) {
      return bytes * side * (side + 1) <= kMostTileBytes &&
             std::min(loop.domain[axis], loop.domain[last]) >= 4 * side &&
             code_size(loop) * side * side <= kLongestUnrolledFormula * kLargeTile * kLargeTile;
    };
    tiled.side = takes(kLargeTile) ? kLargeTile : kSmallTile;
    // A thread moves narrow elements a word at a time.
    const std::int64_t pack = std::gcd(std::gcd(loop.domain[axis], loop.domain[last]), ceil_div(4, narrowest));
    for (std::int64_t each = 2; each <= pack && takes(kWarp * each); each *= 2) {
      tiled.pack = each;
      tiled.side = kWarp * each;
    }
    const std::int64_t blocks = loop.points() / loop.domain[axis] / loop.domain[last] *
                                ceil_div(loop.domain[axis], tiled.side) * ceil_div(loop.domain[last], tiled.side);
    return LoopSchedule{loop, {{blocks, 1, 1}, {kThreads, 1, 1}}, std::move(tiled)};
  }
  return std::nullopt;
}

}  // namespace mudarun
