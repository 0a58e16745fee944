#include "ir/sweep.h"

#include <cstdlib>

namespace mudarun {
namespace {

std::optional<Neighbour> neighbour_on(const Loop& loop, OpId index, std::size_t axis) {
  const std::int64_t extent = loop.domain[axis];
  const Op& op = loop.ops[index];
  Neighbour neighbour;
  if (op.kind == Op::Kind::Remainder && op.number == extent) neighbour.beyond = Neighbour::Beyond::Wrapped;
  if (op.kind == Op::Kind::Clamp && op.window[0] == Range{0, extent}) neighbour.beyond = Neighbour::Beyond::Edge;
  const Linear form = linear_form(loop.ops, neighbour.beyond == Neighbour::Beyond::Unused ? index : op.args[0]);
  if (form.terms.size() != 1 || form.terms[0].second != 1 || std::abs(form.constant) > kFarthestNeighbour)
    return std::nullopt;
  const Op& term = loop.ops[form.terms[0].first];
  if (term.kind != Op::Kind::Axis || term.axes != 1U << axis) return std::nullopt;
  neighbour.offset = form.constant;
  return neighbour;
}

}  // namespace

std::optional<std::vector<Neighbour>> neighbours_of(const Loop& loop, const Op& load, const Buffers& buffers) {
  if (load.kind != Op::Kind::Load || buffers[load.buffer].shape != loop.domain) return std::nullopt;
  std::vector<Neighbour> neighbours;
  for (std::size_t axis = 0; axis < loop.domain.size(); ++axis) {
    const std::optional<Neighbour> neighbour = neighbour_on(loop, load.args[axis], axis);
    if (!neighbour) return std::nullopt;
    neighbours.push_back(*neighbour);
  }
  return neighbours;
}

}  // namespace mudarun
