#include <array>
#include <cstdlib>

#include "backend/cuda/device_work.h"
#include "jit/toolkit_library.h"
#include "team/team.h"

namespace mudarun::cuda {
namespace {

// NCCL's binary interface, which has been the same since 2.7. It is spelled out, since not every toolkit has NCCL.
class Nccl {
 public:
  static constexpr int kBytes = 1;
  static constexpr int kInProgress = 7;
  static int type_for(Type type) {
    const bool wide = size_bytes(type) == 8;
    return is_float(type) ? (wide ? 8 : 7) : (wide ? 4 : 2) + (is_unsigned(type) ? 1 : 0);
  }
  static int operation_for(Reducer reducer) {
    constexpr std::array kCodes = {0, 3, 2, 1};
    return kCodes.at(static_cast<std::size_t>(reducer));
  }

  // All ranks must make theirs at the same point. It is never destroyed, since that waits for ranks that may have
  // failed.
  explicit Nccl(Team& team) {
    // One rank may capture an exchange again while its peers keep theirs, so none may rely on another's addresses.
    setenv("NCCL_GRAPH_REGISTER", "0", 0);
    // NCCL logs to standard output otherwise, among the run's results.
    setenv("NCCL_DEBUG_FILE", "/dev/stderr", 0);
    struct {
      std::array<char, 128> bytes;
    } id{};
    if (team.speaks()) call("ncclGetUniqueId", &id);
    id = of_first_rank(team.script(), id);
    call("ncclCommInitRank", &communicator, team.ranks().count, id, team.ranks().own);
  }

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const int code = reinterpret_cast<int (*)(Arguments...)>(library_.find(name))(arguments...);
    const bool starts = communicator == nullptr;
    if (code != 0) refuse(fmt::format("{} failed{}", name, starts ? "; each rank needs a GPU of its own" : ""), code);
  }

  // Its kernels would wait for ever on a link that has broken.
  void check() const {
    int code = 0;
    call("ncclCommGetAsyncError", communicator, &code);
    if (code != 0 && code != kInProgress) refuse("an exchange between GPUs failed", code);
  }

  void* communicator = nullptr;

 private:
  [[noreturn]] void refuse(const std::string& what, int code) const {
    const auto describe = reinterpret_cast<const char* (*)(int)>(library_.find("ncclGetErrorString"));
    throw Error(Status::RunFailed, fmt::format("{} ({}); NCCL_DEBUG=WARN shows more", what, describe(code)));
  }

  ToolkitLibrary library_{{"libnccl.so.2"},
                          ToolkitLibrary::Package{"NCCL, which ranks on GPUs need, from the package libnccl2"}};
};

// Its calls only put work on the stream.
class NcclLink final : public Link {
 public:
  NcclLink(const Nccl& nccl, cudaStream_t stream) : nccl_(nccl), stream_(stream) {}

  void trade(std::span<const Message> sends, std::span<const Message> receives) override {
    nccl_.call("ncclGroupStart");
    for (const auto& [peer, bytes] : sends) call("ncclSend", bytes.data(), bytes.size(), Nccl::kBytes, peer);
    for (const auto& [peer, bytes] : receives) call("ncclRecv", bytes.data(), bytes.size(), Nccl::kBytes, peer);
    nccl_.call("ncclGroupEnd");
  }
  void all_reduce(const ArrayRef& array, Reducer reducer) override {
    call("ncclAllReduce", array.data, array.data, static_cast<std::size_t>(array.count()), Nccl::type_for(array.type),
         Nccl::operation_for(reducer));
  }
  void broadcast(Bytes bytes) override {
    call("ncclBroadcast", bytes.data(), bytes.data(), bytes.size(), Nccl::kBytes, 0);
  }

 private:
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    nccl_.call(name, arguments..., nccl_.communicator, stream_);
  }

  const Nccl& nccl_;
  cudaStream_t stream_;
};

}  // namespace

void Device::join(Team& joined) {
  Backend::join(joined);
  const auto nccl = std::make_shared<Nccl>(joined);
  shared("nccl") = nccl;
  link_watch_ = joined.alarm().watch([nccl] { nccl->check(); });
}

std::shared_ptr<DeviceWork> exchange_work(const Exchange& exchange, std::shared_ptr<const BoundPlan> bound,
                                          Device& device) {
  const auto nccl = std::static_pointer_cast<Nccl>(device.shared("nccl"));
  const auto enqueue = [&exchange, bound = std::move(bound), nccl, &device](cudaStream_t stream) {
    NcclLink link(*nccl, stream);
    carry_out(exchange, bindings_of(*bound, device.failures()), link);
  };
  return captured_work(enqueue, device);
}

}  // namespace mudarun::cuda
