// What kernels whose blocks work together are written in terms of. Its text follows that of prelude.cuh.

#ifdef __CUDACC__
// A barrier for all threads of the cluster, which orders their accesses to memory.
INLINE void sync_cluster() { asm volatile("barrier.cluster.arrive;\n\tbarrier.cluster.wait;" ::: "memory"); }

INLINE u32 shared_address(const void* own) { return u32(__cvta_generic_to_shared(own)); }

// A tally counts the bytes that have been sent to its block. It is one of the hardware's asynchronous barriers.
INLINE void open_tally(u64* tally) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1;\n\tfence.mbarrier_init.release.cluster;" ::"r"(shared_address(tally))
               : "memory");
}

// Stores to `slot` in another block and adds to that block's `tally`, without waiting for either.
INLINE void send(u64 word, u64* slot, u64* tally, int block) {
  asm volatile(
      "{\n\t.reg .b32 slot, tally;\n\t"
      "mapa.shared::cluster.u32 slot, %1, %3;\n\t"
      "mapa.shared::cluster.u32 tally, %2, %3;\n\t"
      "st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [slot], %0, [tally];\n\t}" ::"l"(word),
      "r"(shared_address(slot)), "r"(shared_address(tally)), "r"(block)
      : "memory");
}

// All threads of a block wait for a further `bytes` to arrive. They have waited on this tally `earlier` times.
INLINE void receive(u64* tally, int bytes, u32 earlier) {
  if (threadIdx.x == 0)
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(tally)), "r"(bytes)
                 : "memory");
  for (u32 done = 0; done == 0;) {
    asm volatile("{\n\t.reg .pred p;\n\tmbarrier.try_wait.parity.shared.b64 p, [%1], %2;\n\tselp.u32 %0, 1, 0, p;\n\t}"
                 : "=r"(done)
                 : "r"(shared_address(tally)), "r"(earlier % 2)
                 : "memory");
  }
}
#endif

// One thread's view of a cluster of Blocks blocks. All threads of the cluster must make it, and `reduce`, together.
template <int Blocks, int Threads>
struct Cluster {
  static constexpr int kWarps = Blocks * Threads / 32;

  // In each block's shared memory. Reductions take the two sides in turn, so none needs a barrier: a warp can begin
  // the reduction after next only once every warp has sent for the next, and so has read this one.
  struct Mailbox {
    u64 tallies[2];
    u64 slots[2][kWarps];
  };

  INLINE explicit Cluster(Mailbox& own) : mailbox(own) {
    if (threadIdx.x < 2) open_tally(&mailbox.tallies[threadIdx.x]);
    sync_cluster();
  }

  INLINE static int thread() { return int(blockIdx.x % Blocks * Threads + threadIdx.x); }

  // Every thread gets the same bits: each warp sends its share to each block, and then combines all shares.
  template <Reducer R, class T>
  INLINE T reduce(T value, T identity) {
    using Word = Pack<T, sizeof(u64) / sizeof(T)>;
    const int lane = int(threadIdx.x % 32);
    u64* const tally = &mailbox.tallies[reductions % 2];
    u64* const slots = mailbox.slots[reductions % 2];
    const u64 share = bits_as<u64>(Word{{reduce_warp<R>(value)}});
    if (lane < Blocks) send(share, slots + thread() / 32, tally, lane);
    receive(tally, kWarps * sizeof(u64), reductions++ / 2);
    T total = identity;
#pragma unroll
    for (int first = 0; first < kWarps; first += 32) {
      if (first + lane < kWarps) total = combine<R>(total, bits_as<Word>(slots[first + lane]).at[0]);
    }
    return reduce_warp<R>(total);
  }

  Mailbox& mailbox;
  u32 reductions = 0;
};
