#pragma once

#include <fmt/core.h>

#include <map>
#include <string>

#include "codegen/kernel.h"
#include "ir/builder.h"
#include "schedule/loop_schedule.h"

namespace mudarun {

// One kernel's text and parameters.
class KernelWriter {
 public:
  KernelWriter(const Buffers& table, bool early) : buffers(table) {
    if (early) line("start_early();");
  }

  const Buffers& buffers;
  bool whole_warps = true;
  std::int64_t converged_threads = 0;  // of a block, if all of them reach each Total together
  std::int64_t block_threads = 0;
  std::int64_t group_stride = 1;  // how far apart neighbours along kLaneAxis are in their block

  template <class... Args>
  void line(fmt::format_string<Args...> text, Args&&... args) {
    body_ += fmt::format(text, std::forward<Args>(args)...);
    body_ += '\n';
  }
  std::string fresh_name() { return fmt::format("v{}", names_++); }

  // `flag` is a single bool.
  void return_unless(BufferId flag);
  // Declares an array in shared memory, and gives its name.
  std::string shared_array(Type type, std::int64_t count);

  // Each gives the name of a parameter.
  std::string constant(Scalar value);
  std::string size(std::int64_t value, bool wide);
  std::string argument(std::int64_t slot, Type type);
  std::string failure();
  std::string handle();
  // The parameter, and the element of the buffer that it points to: `near`, if this is the first call for the buffer.
  std::pair<std::string, std::int64_t> pointer(BufferId buffer, std::int64_t near);

  // From here on the buffer's elements are those of `array`.
  void redirect(BufferId buffer, std::string array) { pointers_[buffer] = {std::move(array), 0}; }

  GeneratedKernel finish(const Geometry& geometry, int blocks_per_multiprocessor = 0) &&;

 private:
  std::string add(const KernelParameter& parameter, std::string_view type);

  std::string body_;
  std::string signature_;
  std::vector<KernelParameter> parameters_;
  std::map<std::tuple<KernelParameter::Kind, Type, std::uint64_t>, std::string> shared_;
  std::map<BufferId, std::pair<std::string, std::int64_t>> pointers_;
  int names_ = 0;
};

// An offset, stride or bound in a kernel's body, marked so that share_texts can make it a parameter.
std::string shareable(std::int64_t number);
std::string literal(Scalar value);
std::string_view reducer_name(Reducer reducer);
// Whether an int holds every value up to this one, with room to step past it.
constexpr bool fits_int(std::int64_t most) { return most < (std::int64_t{1} << 31U) - (1 << 24); }

// Writes a builder's ops as statements, each when it is first asked for. Axis k is the variable `a<k>`.
class OpWriter {
 public:
  // With `packs`, neighbouring elements are moved up to 16 bytes at a time, where their addresses allow.
  OpWriter(KernelWriter& kernel, Builder& builder, bool packs = false);

  // An expression for the op's value.
  std::string operator()(OpId id);
  void bind(OpId id, std::string expression) { names_[id] = std::move(expression); }
  // Names the loop's Counter op, of which it has at most one.
  void bind_counter(const std::string& variable);
  // Writes every op for which `wanted` holds.
  template <class Wanted>
  void write_all(const Wanted& wanted) {
    for (OpId id = 0; id < count_; ++id) {
      if (wanted(builder_[id])) (*this)(id);
    }
  }

  // Writes the stores' values, and gives the statements that do the stores.
  std::string stores(std::span<const Store> all);
  // Runs `write` for the inside of a block, after which the ops that it has written are out of scope.
  template <class Write>
  void in_scope(const Write& write) {
    auto outer = std::pair{names_, pack_names_};
    write();
    std::tie(names_, pack_names_) = std::move(outer);
  }
  // "p3 + (4 * a0 + 8)"
  std::string address(BufferId buffer, Linear position);
  Linear position_of(BufferId buffer, const std::vector<OpId>& index);
  std::string linear(const Linear& form);

 private:
  // Aligned neighbouring elements: their buffer, the first one's position, and how many they are.
  using Pack = std::tuple<BufferId, std::vector<std::pair<OpId, std::int64_t>>, std::int64_t, std::int64_t>;

  Pack pack_around(BufferId buffer, const Linear& position, std::int64_t most) const;
  std::string expression(OpId id, const Op& op);
  std::string within(OpId index, Range bounds);
  std::string guard_of(const Op& load);
  std::string load(OpId id, const Op& op);
  std::string check(const Op& op);
  std::string operand(const Op& op, std::size_t at);
  std::vector<OpId> reductions_beside(OpId first) const;
  void write_reductions(OpId first);

  KernelWriter& kernel_;
  Builder& builder_;
  bool packs_;
  OpId count_;
  std::map<OpId, std::string> names_;
  std::map<Pack, std::vector<OpId>> packed_loads_;
  std::map<OpId, Pack> pack_of_;
  std::map<Pack, std::string> pack_names_;
};

struct MarchSchedule;
struct ResidentSchedule;

// A writer for each form of schedule.
GeneratedKernel write_kernel(const LoopSchedule& schedule, const FlatSchedule& flat, const Compute& compute,
                             KernelWriter kernel);
GeneratedKernel write_kernel(const LoopSchedule& schedule, const RowsSchedule& rows, const Compute& compute,
                             KernelWriter kernel);
GeneratedKernel write_kernel(const LoopSchedule& schedule, const TiledSchedule& tiled, const Compute& compute,
                             KernelWriter kernel);
GeneratedKernel write_kernel(const MarchSchedule& schedule, KernelWriter kernel);
GeneratedKernel write_kernel(const ResidentSchedule& schedule, const FusedLoop& fused, KernelWriter kernel);

}  // namespace mudarun
