#include "support/emulated_gpu.h"

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <mutex>

#include "backend/cpu/cpu_backend.h"
#include "io/process.h"
#include "support/kernels_of.h"
#include "support/temp_folder.h"

namespace mudarun::test {
namespace {

class EmulatedGpu final : public CpuBackend {
 public:
  Machine machine() const override { return {90, 1}; }

  std::unique_ptr<Executable> build(std::shared_ptr<const BoundPlan> bound, HostServices& services) override {
    compile_new_kernels(*bound->plan);
    return CpuBackend::build(std::move(bound), services);
  }

  HostTask prepare(const Step& step, const std::shared_ptr<const BoundPlan>& bound, HostServices& services) override {
    const std::optional<GeneratedKernel> kernel = kernel_of(step, *bound->plan);
    if (!kernel) return CpuBackend::prepare(step, bound, services);
    if (!launchers_.contains(kernel->name)) compile_new_kernels(*bound->plan);
    const auto arguments =
        std::make_shared<KernelArguments>(*kernel, bound->addresses, bound->arguments, failure_.data(), 0);
    std::vector<unsigned> size(kernel->geometry.grid.begin(), kernel->geometry.grid.end());
    size.insert(size.end(), kernel->geometry.block.begin(), kernel->geometry.block.end());
    size.push_back(static_cast<unsigned>(kernel->geometry.cluster));
    const auto uses = [&](const char* word) { return kernel->text.find(word) != std::string::npos; };
    return [this, arguments, size, launch = launchers_.at(kernel->name),
            meets = uses("spread_line<") || uses("reduce_") || uses("total_by") || uses("__syncthreads") ||
                    uses("Cluster<")] {
      const std::lock_guard one_at_a_time(mutex_);
      launch(arguments->pointers(), size.data(), meets);
    };
  }

 private:
  using Launch = void (*)(void**, const unsigned*, bool);

  void compile_new_kernels(const LaunchPlan& plan) {
    std::string source = "#include \"" MUDARUN_ROOT "/tests/codegen/host_shim.h\"\n" + std::string(kernel_prelude());
    std::vector<std::string> names;
    for (const Step* step : plan.steps) {
      const std::optional<GeneratedKernel> kernel = kernel_of(*step, plan);
      if (!kernel || !launchers_.emplace(kernel->name, nullptr).second) continue;
      names.push_back(kernel->name);
      source += fmt::format(
          "{0}extern \"C\" void run_{1}(void** a, const unsigned* s, bool m) {{ shim::launch({1}, a, s, m); }}\n",
          kernel->text, kernel->name);
    }
    if (names.empty()) return;
    const std::string library = (folder_.path() / (names.front() + ".so")).string();
    const Finished result =
        run_program({find_program("g++").string(), "-std=c++20", "-w", "-shared", "-fPIC", "-fno-gnu-unique",
                     "-fno-strict-aliasing", "-fsanitize=undefined", "-fno-sanitize-recover=all",
                     folder_.write("kernels.cpp", source).string(), "-o", library},
                    folder_.path(), folder_.path());
    void* loaded = dlopen(library.c_str(), RTLD_NOW);
    REQUIRE_MESSAGE(loaded != nullptr, result.log);
    for (const std::string& name : names)
      launchers_[name] = reinterpret_cast<Launch>(dlsym(loaded, ("run_" + name).c_str()));
  }

  TempFolder folder_;
  std::mutex mutex_;
  std::map<std::string, Launch> launchers_;
  std::array<void*, 3> failure_ = {nullptr, nullptr, &failures().word};
};

}  // namespace

std::unique_ptr<Backend> make_emulated_gpu() { return std::make_unique<EmulatedGpu>(); }

}  // namespace mudarun::test
