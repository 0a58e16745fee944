#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/file_settings.h"
#include "base/ranks.h"
#include "base/source.h"
#include "ir/builder.h"
#include "ir/exchange.h"
#include "ir/passing.h"
#include "ir/sweep.h"
#include "ir/user_module.h"

// One piece of work: a kernel, a copy, a library call or a host call.
namespace mudarun {

// Shared and never changed, so that unrolling a loop copies little. Equal contents compare equal.
template <class T>
class Shared {
 public:
  explicit Shared(T value) : value_(std::make_shared<const T>(std::move(value))) {}
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  const T* get() const { return value_.get(); }
  bool operator==(const Shared& other) const { return value_ == other.value_ || *value_ == *other.value_; }

 private:
  std::shared_ptr<const T> value_;
};

using Dim3 = std::array<std::int64_t, 3>;
constexpr std::int64_t volume(const Dim3& size) { return size[0] * size[1] * size[2]; }

struct Geometry {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  std::int64_t cluster = 1;  // neighbouring blocks of a generated kernel that work together

  bool operator==(const Geometry&) const = default;
};

// What a kernel does with the bool that it stores to `flag`, beyond storing it.
struct Signal {
  enum class Kind : std::uint8_t { Condition, TailLaunch, FireAndForget };

  Kind kind = Kind::Condition;
  BufferId flag{};
  std::size_t target = 0;  // which conditional, or which graph
  bool targets_self = false;
  std::int64_t site = 0;  // of a launch that the device refuses

  bool operator==(const Signal&) const = default;
};

using Locations = std::vector<Location>;

struct Compute {
  Shared<Loop> loop;
  bool on_host = false;
  std::optional<Geometry> geometry{};  // that the file forces
  std::optional<Signal> signal{};
  std::optional<BufferId> guard{};  // a single bool; the kernel does nothing if it is false
  Locations statements{};           // that it does
  bool is_swap = false;             // the loop trades the contents of two buffers, so trading their names would do

  bool operator==(const Compute&) const = default;
};

struct Stencils {
  Shared<Sweep> sweep;

  bool operator==(const Stencils&) const = default;
};

// All passes of a `repeat` or a `while` in one kernel. A pass runs the stages one after another. The one
// stage of a march may store to an element twice at a point, as ir/columns.h has it.
struct FusedLoop {
  Shared<std::vector<Loop>> stages;
  std::int64_t count = 0;          // the most passes
  std::int64_t repeat = -1;        // which its Counter ops hold
  std::optional<BufferId> flag{};  // a single bool; a pass begins only while it is true

  bool operator==(const FusedLoop&) const = default;
};

// A view that code we cannot see into uses. What it writes it may also read, or leave as it is.
struct Operand {
  View view;
  bool reads = true;
  bool writes = false;

  bool operator==(const Operand&) const = default;
};

struct Routine;

struct LibraryCall {
  const Routine* routine = nullptr;
  std::vector<Operand> operands;  // dense
  std::vector<double> numbers;
  bool on_host = false;
  Locations statements{};

  bool operator==(const LibraryCall&) const = default;
};

// The user's kernel, capture function or host function.
struct UserCall {
  struct GraphHandle {
    std::size_t graph;
    bool operator==(const GraphHandle&) const = default;
  };
  struct Slot {
    std::int64_t argument;
    bool operator==(const Slot&) const = default;
  };
  // Bytes of `parameters` that are filled in later.
  struct Patch {
    std::size_t offset;
    std::variant<Operand, Slot, GraphHandle> value;
    Passing passing{};  // of an Operand
    bool operator==(const Patch&) const = default;
  };

  std::shared_ptr<const UserModule> module;
  const ModuleEntry* entry = nullptr;
  std::vector<std::byte> parameters{};  // one after another
  std::vector<std::size_t> starts{};    // of each, a multiple of 16
  std::vector<Patch> patches{};
  Geometry geometry{};
  std::int64_t shared_bytes = 0;
  bool cooperative = false;
  std::optional<Dim3> cluster{};
  std::vector<Access> tokens{};
  std::vector<Attachment> attachments{};  // each after those that it holds
  std::string why_host{};                 // if not empty, why the host must start the call at each launch
  bool pins_buffers = false;              // it may store or follow pointers, so every buffer must be in its own memory

  bool operator==(const UserCall&) const = default;
};

// Copies a dense view to a variable of the user's CUDA code.
struct SetSymbol {
  std::shared_ptr<const UserModule> module;
  std::string symbol;
  View source;
  Access token;

  bool operator==(const SetSymbol&) const = default;
};

// A text with the contents of host buffers in it.
struct TextTemplate {
  struct Part {
    std::string literal;  // comes first
    std::optional<BufferId> value{};
    std::string spec{};
    bool operator==(const Part&) const = default;
  };

  std::vector<Part> parts;

  bool operator==(const TextTemplate&) const = default;
};

struct HostIo {
  enum class Kind : std::uint8_t { Print, Save, Load, Assert };

  Kind kind = Kind::Print;
  TextTemplate text;             // the line, the path or the complaint
  std::vector<BufferId> data{};  // on the host, each saved or loaded whole; or a bool that must be true
  std::vector<Access> tokens{};
  FileSettings settings{};
  std::vector<std::optional<Division>> divisions{};  // of `data`, once the program is split

  bool uses_file() const { return kind == Kind::Save || kind == Kind::Load; }
  bool operator==(const HostIo&) const = default;
};

// Bytes of a buffer. Only planning makes the two tasks that use them.
struct PitchedRows {
  Access access;
  std::int64_t offset_bytes = 0;
  std::int64_t pitch_bytes = 0;
  std::int64_t rows_per_slice = 1;

  bool operator==(const PitchedRows&) const = default;
};

struct Memcpy {
  PitchedRows to, from;
  Dim3 size;  // bytes in a row, rows, slices

  bool operator==(const Memcpy&) const = default;
};

struct Memset {
  PitchedRows to;
  std::int64_t width = 0;  // in elements of 1, 2 or 4 bytes
  std::int64_t rows = 1;
  Scalar value;
  std::optional<std::int64_t> argument{};  // the slot that holds the value instead

  bool operator==(const Memset&) const = default;
};

using Task =
    std::variant<Compute, Stencils, FusedLoop, LibraryCall, UserCall, SetSymbol, HostIo, Exchange, Memcpy, Memset>;

// The loops of a formula, a sweep or a fused loop.
std::span<const Loop> loops_of(const Task& task);
// Its scratch and tokens too.
void append_accesses(const Task& task, const Buffers& buffers, std::vector<Access>& accesses);
// The slots of the arguments that it uses.
std::vector<std::int64_t> arguments_of(const Task& task);
// The graphs whose handles it is given.
std::vector<std::size_t> graphs_handed_to(const Task& task);
bool runs_on_host(const Task& task);
// Why work for the device cannot be a node, so that the host starts it between two graphs. Empty if it can be one.
std::string why_started_by_host(const Task& task);
void rename_buffers(Task& task, const std::function<BufferId(BufferId)>& rename);

// Puts `value(builder)` in place of the counter of one `repeat`.
void replace_counter(Task& task, std::int64_t repeat, const std::function<OpId(Builder&)>& value);

}  // namespace mudarun
