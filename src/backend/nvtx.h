#pragma once

#include <string>

namespace mudarun {

// Names a stretch of this thread's time for tools such as Nsight Systems. A CPU-only build has no NVTX.
class NvtxRange {
 public:
  explicit NvtxRange(const std::string& name) {
    if (is_watched()) push(name);
  }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange() {
    if (is_watched()) pop();
  }

  // Whether such a tool has started this process.
  static bool is_watched();

 private:
  static void push(const std::string& name);
  static void pop();
};

#if !MUDARUN_HAS_CUDA
inline bool NvtxRange::is_watched() { return false; }
inline void NvtxRange::push(const std::string& /*name*/) {}
inline void NvtxRange::pop() {}
#endif

}  // namespace mudarun
