#include "routines/cuda/cublas.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace mudarun::routines {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20U;
// For all calls together. With what a handle allocates for itself, that stays below 256 MiB.
constexpr std::size_t kAllWorkspacesBytes = 192 * kMiB;
// A large product gets the full workspace, and a small one less, while there is plenty. Each call takes at
// most a share of what is left; a product with little or no workspace only has fewer algorithms to choose from.
constexpr double kLargeProduct = 1e8;  // multiplications
constexpr std::size_t kLargeShare = 4;
constexpr std::size_t kSmallWorkspaceBytes = kMiB;
constexpr std::size_t kSmallShare = 128;
constexpr std::size_t kLeastWorkspaceBytes = 16 << 10U;

}  // namespace

struct Cublas::Handle {
  Handle() {
    check(create(&handle));
    check(set_math_mode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { destroy(handle); }

  void check(cublasStatus_t status) const {
    if (status != CUBLAS_STATUS_SUCCESS)
      throw Error(Status::RunFailed, fmt::format("cuBLAS failed: {}", explain(status)));
  }

  std::size_t offer(std::size_t shares, std::size_t most) const {
    const std::size_t share = free_bytes / shares;
    return share >= kLeastWorkspaceBytes ? std::min(share, most) : 0;
  }

  ToolkitLibrary library{fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR),
                         fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR)};
  MUDARUN_IMPORT(create, cublasCreate_v2);
  MUDARUN_IMPORT(destroy, cublasDestroy_v2);
  MUDARUN_IMPORT(explain, cublasGetStatusString);
  MUDARUN_IMPORT(set_math_mode, cublasSetMathMode);
  MUDARUN_IMPORT(set_stream, cublasSetStream_v2);
  MUDARUN_IMPORT(set_workspace, cublasSetWorkspace_v2);
  cublasHandle_t handle = nullptr;
  std::atomic<std::size_t> free_bytes = kAllWorkspacesBytes;
};

struct Cublas::Workspace {
  Workspace(std::shared_ptr<Handle> from, std::size_t size) : owner(std::move(from)), bytes(size) {
    owner->free_bytes -= bytes;
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { owner->free_bytes += bytes; }

  std::shared_ptr<Handle> owner;
  std::size_t bytes;
  void* memory = nullptr;
};

Cublas::Cublas(DeviceServices& services) : handle_(shared_by_device<Handle>(services, "cuBLAS")) {}

Cublas::Cublas(DeviceServices& services, double multiplications) : Cublas(services) {
  take_workspace(services, multiplications >= kLargeProduct ? largest_workspace()
                                                            : handle_->offer(kSmallShare, kSmallWorkspaceBytes));
}

std::size_t Cublas::largest_workspace() const { return handle_->offer(kLargeShare, kFullWorkspaceBytes); }

void Cublas::take_workspace(DeviceServices& services, std::size_t bytes) {
  workspace_ = std::make_shared<Workspace>(handle_, bytes);
  // With a null workspace cuBLAS would allocate one, which a conditional node cannot hold.
  workspace_->memory = services.allocate(std::max<std::size_t>(bytes, 1));
}

void* Cublas::workspace() const { return workspace_->memory; }

cublasHandle_t Cublas::handle() const { return handle_->handle; }

cublasHandle_t Cublas::on(void* stream) const {
  // Setting the stream forgets the workspace.
  check(handle_->set_stream(handle_->handle, as_stream(stream)));
  check(handle_->set_workspace(handle_->handle, workspace_->memory, workspace_->bytes));
  return handle_->handle;
}

void Cublas::check(cublasStatus_t status) const { handle_->check(status); }

const ToolkitLibrary& Cublas::library() const { return handle_->library; }

double** upload_addresses(const Matrices& matrices, DeviceServices& services) {
  std::vector<std::byte*> addresses(matrices.count);
  for (std::int64_t at = 0; at < matrices.count; ++at) addresses[at] = matrices[at];
  return static_cast<double**>(services.upload(addresses.data(), addresses.size() * sizeof(std::byte*)));
}

}  // namespace mudarun::routines
