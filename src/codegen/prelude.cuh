// What generated kernels are written in terms of. Its text follows that of base/scalar_math.h.
using namespace mudarun::math;

#define INLINE __device__ __forceinline__

struct Failure {
  u64 site_plus_one;
  u64 on_host;  // a host node's failure, copied here
  u64* mirror;  // the FailureWord in mapped host memory
};

INLINE bool has_failed(const volatile Failure* failure) { return (failure->site_plus_one | failure->on_host) != 0; }

static __device__ __noinline__ void fail(Failure* failure, i64 site, i64 value) {
  if (has_failed(failure) || atomicCAS(&failure->site_plus_one, u64(0), u64(site) + 1) != 0) return;
  volatile u64* mirror = failure->mirror;
  if (mirror[0] != 0) return;
  mirror[1] = u64(value);
  __threadfence_system();
  mirror[0] = u64(site) + 1;
  __threadfence_system();
}

// An index within `extent`, or else a failure and 0. The check takes 32 bits if neither type has more.
template <class T, class Extent>
INLINE Extent checked(T written, Extent extent, Failure* failure, i32 site) {
  using Unsigned = decltype(wrapping(written) + wrapping(extent));
  const Unsigned index = kSigned<T> && written < T(0) ? Unsigned(written) + extent : Unsigned(written);
  if (__builtin_expect(index < Unsigned(extent), 1)) return Extent(index);
  fail(failure, site, i64(written));
  return 0;
}

INLINE bool require(bool holds, Failure* failure, i64 site) {
  if (!holds) fail(failure, site, 0);
  return holds;
}

// nvcc includes the header that declares these, and NVRTC does not.
#ifdef __CUDACC_RTC__
extern "C" __device__ void cudaGraphSetConditional(u64 handle, unsigned value);
extern "C" __device__ int cudaGraphLaunch(struct CUgraphExec_st* graph, struct CUstream_st* stream);
#endif

#ifdef __CUDACC__
INLINE u64 current_graph() {
  u64 self;
  asm("mov.u64 %0, %%current_graph_exec;" : "=l"(self));
  return self;
}

INLINE int launch_graph(u64 graph, bool tail) {
  return cudaGraphLaunch((CUgraphExec_st*)graph, (CUstream_st*)(tail ? 0x0100000000000000 : 0x0200000000000000));
}

// Lets the next kernel launch, then waits until the one before has ended.
INLINE void start_early() { asm volatile("griddepcontrol.launch_dependents;\n\tgriddepcontrol.wait;" ::: "memory"); }

INLINE f32 op_erf(f32 x) {
  f32 power = log2_of_erfc(x);
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  return erf_from(x, power);
}
#endif

// N neighbouring elements, moved in one instruction where they fit one.
template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
  T at[N];
};

template <int N, class T>
INLINE Pack<T, N> load(const T* from) {
  return *reinterpret_cast<const Pack<T, N>*>(from);
}

template <class T, int N>
INLINE void store(T* to, Pack<T, N> values) {
  *reinterpret_cast<Pack<T, N>*>(to) = values;
}

// Moves a value of any type between lanes, as the integer that `shuffle` takes.
template <class T, class Shuffle>
INLINE T exchange(T value, Shuffle shuffle) {
  if constexpr (sizeof(T) < 4) {
    return T(shuffle(u32(value)));
  } else {
    return shuffle(value);
  }
}

enum Reducer { kSum, kMin, kMax, kProduct };

template <Reducer R, class T>
INLINE T combine(T a, T b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  // One instruction, where op_maximum takes three. The sign of a zero or a NaN's bits may differ, as in another order.
  if constexpr (kSame<T, f32> && (R == kMin || R == kMax)) {
    if constexpr (R == kMin) asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    if constexpr (R == kMax) asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return R == kSum ? op_add(a, b) : R == kMin ? op_minimum(a, b) : R == kMax ? op_maximum(a, b) : op_multiply(a, b);
}

// Every lane gets the same bits: both of a pair combine their values in the same order.
// Lanes that are a multiple of Stride apart within a Span are combined.
template <Reducer R, int Span = 32, int Stride = 1, class T>
INLINE T reduce_warp(T value) {
#pragma unroll
  for (int step = Span / 2; step >= Stride; step /= 2) {
    const T other = exchange(value, [=](auto x) { return __shfl_xor_sync(~0U, x, step); });
    const bool first = R == kSum || R == kProduct || (threadIdx.x & step) == 0;
    value = combine<R>(first ? value : other, first ? other : value);
  }
  return value;
}

// Every thread gets the result of its group: Group threads that are Stride apart. If they span several warps, `shared`
// has Stride elements for each warp of the block.
template <Reducer R, int Group, int Stride, class T>
INLINE T reduce_group(T value, T* shared) {
  constexpr int kWarps = Group * Stride / 32;
  value = reduce_warp < R, kWarps == 0 ? Group * Stride : 32, Stride > (value);
  if constexpr (kWarps > 1) {
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;
    if (lane < Stride) shared[warp * Stride + lane] = value;
    __syncthreads();
    const T* parts = shared + warp / kWarps * kWarps * Stride;
    if constexpr (Stride == 1 && kWarps > 8) return reduce_warp<R, kWarps>(parts[lane % kWarps]);
    value = parts[lane % Stride];
#pragma unroll
    for (int part = 1; part < kWarps; ++part) value = combine<R>(value, parts[part * Stride + lane % Stride]);
  }
  return value;
}

// Each warp works the total out for itself, so no barrier is needed.
template <Reducer R, int Count, class T>
INLINE T total_by_warp(const T* partials, T identity) {
  if constexpr (Count == 1) return partials[0];
  T total = identity;
#pragma unroll
  for (int first = 0; first < Count; first += 32) {
    const int at = first + int(threadIdx.x % 32);
    total = combine<R>(total, at < Count ? partials[at] : identity);
  }
  return reduce_warp<R>(total);
}

// For many partial results. `shared` has an element for each warp.
template <Reducer R, int Count, int Threads, class T>
INLINE T total_by_block(const T* partials, T identity, T* shared) {
  T total = identity;
#pragma unroll
  for (int first = 0; first < Count; first += Threads) {
    const int at = first + int(threadIdx.x);
    total = combine<R>(total, at < Count ? partials[at] : identity);
  }
  total = reduce_warp<R>(total);
  if (threadIdx.x % 32 == 0) shared[threadIdx.x / 32] = total;
  __syncthreads();
  return total_by_warp<R, Threads / 32>(shared, identity);
}

// For a block of any shape, whose warps may not be whole.
template <Reducer R, int Count, class T>
INLINE T total_by_thread(const T* partials, T identity) {
  if constexpr (kSame<T, f32>) {
    f64 total = identity;
    for (int at = 0; at < Count; ++at) total = combine<R, f64>(total, partials[at]);
    return f32(total);
  }
  for (int at = 0; at < Count; ++at) identity = combine<R>(identity, partials[at]);
  return identity;
}

// The result is thread 0's. `shared` has an element for each warp.
template <Reducer R, int Threads, class T>
INLINE T reduce_by_warps(T value, T identity, T* shared, int thread) {
  value = reduce_warp<R>(value);
  if (thread % 32 == 0) shared[thread / 32] = value;
  __syncthreads();
  return thread < 32 ? reduce_warp<R>(thread < Threads / 32 ? shared[thread] : identity) : identity;
}

// `shared` has an element for each thread.
template <Reducer R, int Threads, class T>
INLINE T reduce_by_threads(T value, T identity, T* shared, int thread) {
  shared[thread] = value;
  __syncthreads();
  return thread == 0 ? total_by_thread<R, Threads>(shared, identity) : identity;
}

// The value of a reducer on elements as they are stored.
template <Reducer R, class T>
INLINE T combine_stored(T a, T b) {
  if constexpr (kHalf<T>) {
    return convert<T>(combine<R>(widen(a), widen(b)));
  } else {
    return combine<R>(a, b);
  }
}

template <int Bytes>
struct WordFor {
  using Type = u32;
};
template <>
struct WordFor<8> {
  using Type = u64;
};

template <Reducer R, class T>
INLINE void accumulate(T* to, T value) {
  if constexpr (R == kSum && kFloat<T>) {
    atomicAdd(to, value);
  } else if constexpr (R == kSum && sizeof(T) >= 4) {
    atomicAdd(reinterpret_cast<decltype(wrapping(value))*>(to), wrapping(value));
  } else {
    // The element is swapped as part of the aligned word that holds it.
    using Word = typename WordFor<sizeof(T)>::Type;
    Word* word = reinterpret_cast<Word*>(u64(to) & ~u64(sizeof(Word) - 1));
    const u32 at = u32(u64(to) % sizeof(Word) / sizeof(T));
    for (Word seen = *word, old = ~seen; seen != old;) {
      old = seen;
      auto parts = bits_as<Pack<T, sizeof(Word) / sizeof(T)>>(old);
#pragma unroll
      for (u32 k = 0; k < sizeof(Word) / sizeof(T); ++k)
        parts.at[k] = k == at ? combine_stored<R>(parts.at[k], value) : parts.at[k];
      if (bits_as<Word>(parts) != old) seen = atomicCAS(word, old, bits_as<Word>(parts));
    }
  }
}

// Shared memory adds 32 bits in one step and 64 only by retrying, so a long integer is added in halves.
template <Reducer R, class T>
INLINE void accumulate_shared(T* to, T value) {
  if constexpr (R == kSum && !kFloat<T> && sizeof(T) == 8) {
    u32* halves = reinterpret_cast<u32*>(to);
    const u32 low = u32(value);
    const u32 high = u32(u64(value) >> 32) + (atomicAdd(halves, low) > ~low ? 1 : 0);
    if (high != 0) atomicAdd(halves + 1, high);
  } else {
    accumulate<R>(to, value);
  }
}
