// Lets generated kernels compile as host C++. The threads of a block, or of a cluster, are coroutines that take turns
// at each barrier and shuffle, so a run is deterministic. Only the files that emulated_gpu.cpp generates include it.
#pragma once

#include <ucontext.h>

#include <cstring>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __shared__ static __attribute__((section("shared_memory")))

struct Index3 {
  unsigned x, y, z;
};
static Index3 threadIdx, blockIdx, blockDim, gridDim;

// The linker marks the ends of the section, which this variable keeps from being empty.
extern "C" char __start_shared_memory[], __stop_shared_memory[];
__attribute__((used)) __shared__ char shared_placeholder;

namespace shim {

struct Thread {
  ucontext_t context;
  std::unique_ptr<char[]> stack;
  bool ended;
  unsigned shuffles, barriers, cluster_barriers;
  unsigned long long offered[2];
};

constexpr std::size_t kStackBytes = 1 << 17;
constexpr unsigned kMostBlocks = 8;
static Thread threads[kMostBlocks * 1024];
// `count` threads make a block, and `blocks` a cluster.
static unsigned current, count, blocks;
// Each block's shared memory, while another block's is in the section.
static std::vector<char> set_aside[kMostBlocks];
static ucontext_t scheduler;
static std::function<void()> body;

static void yield() { swapcontext(&threads[current].context, &scheduler); }

// Lets the others run until each of these threads has ended or has come as far.
static void meet(unsigned Thread::*progress, unsigned first, unsigned end) {
  const unsigned reached = ++(threads[current].*progress);
  for (unsigned other = first; other < end && other < blocks * count; ++other) {
    while (!threads[other].ended && threads[other].*progress < reached) yield();
  }
}

template <class T>
T shuffle(T value, int lane) {
  const unsigned warp = current / 32 * 32;
  const unsigned slot = threads[current].shuffles % 2;
  std::memcpy(&threads[current].offered[slot], &value, sizeof value);
  meet(&Thread::shuffles, warp, warp + 32);
  if (lane >= 0 && lane < 32) std::memcpy(&value, &threads[warp + lane].offered[slot], sizeof value);
  return value;
}

// The same variable in the shared memory of any block of the cluster.
template <class T>
T* in_block(T* own, unsigned block) {
  if (block == current / count) return own;
  return reinterpret_cast<T*>(set_aside[block].data() + (reinterpret_cast<char*>(own) - __start_shared_memory));
}

static void run_thread() {
  body();
  threads[current].ended = true;
}

// Gives each thread of a block one turn, and says whether any has not ended.
static bool run_turn(unsigned block, bool meets) {
  bool running = false;
  for (current = block * count; current < (block + 1) * count; ++current) {
    const unsigned own = current % count;
    threadIdx = {own % blockDim.x, own / blockDim.x % blockDim.y, own / blockDim.x / blockDim.y};
    if (!meets) body();
    if (!meets || threads[current].ended) continue;
    swapcontext(&scheduler, &threads[current].context);
    running = true;
  }
  return running;
}

static void run_cluster(unsigned first_block, bool meets) {
  for (unsigned block = 0; block < blocks && blocks > 1; ++block)
    set_aside[block].assign(__stop_shared_memory - __start_shared_memory, '?');
  for (current = 0; current < blocks * count && meets; ++current) {
    Thread& thread = threads[current];
    if (!thread.stack) thread.stack.reset(new char[kStackBytes]);
    thread.ended = false;
    thread.shuffles = thread.barriers = thread.cluster_barriers = 0;
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack.get(), 0, kStackBytes};
    thread.context.uc_link = &scheduler;
    makecontext(&thread.context, run_thread, 0);
  }
  for (bool running = true; running;) {
    running = false;
    for (unsigned block = 0; block < blocks; ++block) {
      const unsigned at = first_block + block;
      blockIdx = {at % gridDim.x, at / gridDim.x % gridDim.y, at / gridDim.x / gridDim.y};
      std::vector<char>& shared = set_aside[block];
      if (blocks > 1) std::memcpy(__start_shared_memory, shared.data(), shared.size());
      running = run_turn(block, meets) || running;
      if (blocks > 1) std::memcpy(shared.data(), __start_shared_memory, shared.size());
    }
  }
}

template <class... Parameters, std::size_t... At>
void call(void (*kernel)(Parameters...), void** arguments, std::index_sequence<At...>) {
  const auto read = [&]<class T>(T value, std::size_t at) {
    return std::memcpy(&value, arguments[at], sizeof value), value;
  };
  kernel(read(Parameters{}, At)...);
}

// `size` is the grid, the block and the cluster. Without `meets` the kernel has no barrier or shuffle.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), void** arguments, const unsigned* size, bool meets) {
  gridDim = {size[0], size[1], size[2]};
  blockDim = {size[3], size[4], size[5]};
  count = size[3] * size[4] * size[5];
  body = [&] { call(kernel, arguments, std::index_sequence_for<Parameters...>{}); };
  blocks = size[6];
  for (unsigned block = 0; block < size[0] * size[1] * size[2]; block += blocks) run_cluster(block, meets);
}

}  // namespace shim

template <class T>
T __shfl_up_sync(unsigned, T value, int step) {
  return shim::shuffle(value, int(shim::current % 32) - step);
}
template <class T>
T __shfl_down_sync(unsigned, T value, int step) {
  return shim::shuffle(value, int(shim::current % 32) + step);
}
template <class T>
T __shfl_xor_sync(unsigned, T value, int step) {
  return shim::shuffle(value, int(shim::current % 32) ^ step);
}
inline void __syncwarp() { shim::shuffle(0, 0); }
inline void __syncthreads() {
  const unsigned first = shim::current / shim::count * shim::count;
  shim::meet(&shim::Thread::barriers, first, first + shim::count);
}
inline void sync_cluster() { shim::meet(&shim::Thread::cluster_barriers, 0, shim::blocks * shim::count); }
template <class Word>
void open_tally(Word* tally) {
  *tally = 0;
}
template <class Word>
void send(Word word, Word* slot, Word* tally, int block) {
  *shim::in_block(slot, block) = word;
  *shim::in_block(tally, block) += sizeof word;
}
template <class Word>
void receive(Word* tally, int bytes, unsigned earlier) {
  while (*tally < Word(bytes) * (earlier + 1)) shim::yield();
}
template <class T>
T atomicAdd(T* to, T value) {
  return std::exchange(*to, *to + value);
}
template <class T>
T atomicCAS(T* to, T expected, T value) {
  return std::exchange(*to, *to == expected ? value : *to);
}
inline void __threadfence_system() {}
inline void start_early() {}
// The host reads the flag that the kernel also stores.
inline void cudaGraphSetConditional(unsigned long long, unsigned) {}
inline char* dynamic_shared() {
  alignas(16) static char bytes[228 << 10];
  return bytes;
}
