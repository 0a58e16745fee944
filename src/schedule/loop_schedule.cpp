#include "schedule/loop_schedule.h"

#include <fmt/core.h>

#include <utility>

#include "base/overloaded.h"
#include "base/text.h"
#include "ir/collapse.h"

namespace mudarun {

LoopSchedule schedule_loop(const Compute& compute, const Buffers& buffers, const Machine& machine) {
  Loop loop = collapse(*compute.loop, buffers);
  if (!compute.geometry && !compute.signal && loop.reductions.empty()) {
    if (loop.has_rows()) return schedule_rows(std::move(loop), buffers, machine);
    if (std::optional<LoopSchedule> tiled = schedule_tiled(loop, buffers)) return std::move(*tiled);
  }
  return schedule_flat(std::move(loop), compute.geometry, buffers, machine);
}

std::string describe(const LoopSchedule& schedule) {
  const std::string form = match(
      schedule.form,
      [](const FlatSchedule& flat) {
        return fmt::format("flat: pack {}, unroll {}{}{}", flat.pack, flat.unroll, flat.strides ? ", striding" : "",
                           flat.private_stores.empty() ? "" : ", accumulating in shared memory");
      },
      [](const RowsSchedule& rows) {
        return fmt::format("rows: {} a row, {} apart; pack {}, {} a thread; {} kept, unroll {}{}",
                           counted(rows.group, "thread"), rows.stride, rows.pack, counted(rows.row_pack, "row"),
                           counted(rows.kept, "step"), rows.unroll,
                           rows.turns > 1 ? fmt::format("; {} rows in turn", rows.turns) : "");
      },
      [](const TiledSchedule& tiled) {
        return fmt::format("tiled: squares of {} along axis {} and the last; pack {}; {} through shared memory",
                           tiled.side, tiled.other_axis, tiled.pack, counted(std::ssize(tiled.staged), "load"));
      });
  const Geometry& geometry = schedule.geometry;
  return fmt::format("{}; domain {}, {} of {}{}", form, format_shape(schedule.loop.domain),
                     counted(volume(geometry.grid), "block"), counted(volume(geometry.block), "thread"),
                     geometry.cluster > 1 ? fmt::format(", in clusters of {}", geometry.cluster) : "");
}

}  // namespace mudarun
