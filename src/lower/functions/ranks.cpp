#include "base/ranks.h"
#include "base/complex.h"
#include "base/error.h"
#include "lower/functions/function.h"

// What users' own kernels need in order to work on one rank's rows.
namespace mudarun {
namespace {

BufferId buffer_with_rows(const Call& call) {
  const Value array = call.outline("x");
  const Buffers& buffers = call.lowering.buffers();
  if (!array.selection || array.selection->loop() != nullptr || !array.lengths.empty() || array.shape.empty() ||
      view_of(array, buffers) != View::whole(array.selection->buffer, buffers) || buffers[array.reads.front()].local)
    fail(call.place("x"), "{} takes a whole buffer that has rows", call.spelling);
  return array.reads.front();
}

Range own_rows_of(BufferId id, const Lowering& lowering) {
  const Ranks& ranks = lowering.scope.machine.ranks;
  const std::optional<Division> division = division_of(lowering.buffers()[id], ranks);
  return division ? division->own(ranks.own) : Range{0, lowering.buffers()[id].shape.front()};
}

Value local_rows(const Call& call) {
  Lowering& lowering = call.lowering;
  if (!lowering.takes_local_rows)
    fail({}, "local differs from rank to rank, so only your own kernels take it, and shape, size and len");
  const BufferId id = buffer_with_rows(call);
  const std::int64_t halo = call.count("halo");
  const Buffer whole = lowering.buffers()[id];
  if (halo > whole.shape.front())
    fail(call.place("halo"), "a halo of {} is more than the buffer's {} rows", halo, whole.shape.front());
  if (halo == 0 && !division_of(whole, lowering.scope.machine.ranks)) return buffer_value(id, lowering.buffers());
  // Each mention must give the same buffer, as `read_only` has to name an argument.
  const Buffers& buffers = lowering.buffers();
  for (std::size_t known = lowering.scope.buffers.size(); known < buffers.size(); ++known) {
    const std::optional<LocalRows>& local = buffers[static_cast<BufferId>(known)].local;
    if (local && local->buffer == id && local->halo == halo) return buffer_value(static_cast<BufferId>(known), buffers);
  }
  Buffer part = Buffer::scratch(whole.type, whole.shape, whole.place);
  part.name = fmt::format("local({})", whole.name);
  part.anonymous = false;
  part.complex = whole.complex;
  part.shape.front() = own_rows_of(id, lowering).size() + 2 * halo;
  part.local = {id, halo};
  return buffer_value(lowering.symbols.buffers.add(std::move(part)), lowering.buffers());
}

void add_ranks(Family& family) {
  family.add("local(x, halo=0)", kView, local_rows);
  family.add("first_row(x)", kOutline,
             [](const Call& call) { return weak_integer(own_rows_of(buffer_with_rows(call), call.lowering).low); });
}

const RegisterFunctions kRanks("ranks", add_ranks);

}  // namespace
}  // namespace mudarun
