// A few vectors of f32 times a large matrix, in about the time of reading the matrix once. A block takes a piece of the
// depth, with the vectors' part of it in shared memory, and a thread four columns. A second kernel adds up the pieces.
// Settings: kThreads; the extents kVectors, kDepth and kColumns; kPiece, a multiple of kRowsAhead; the steps of the
// matrix (kRowStep), the vectors (kVectorStep, kDepthStep) and the result (kResultVectorStep, kResultColumnStep); and
// kPacked, if the matrix's rows can be loaded 16 bytes at a time.

struct alignas(16) Four {
  f32 all[4];
};

constexpr int kFours = (kVectors + 3) / 4;
constexpr int kPieces = (kDepth + kPiece - 1) / kPiece;
constexpr int kTiles = (kColumns + 4 * kThreads - 1) / (4 * kThreads);
constexpr i64 kResults = i64{kVectors} * kColumns;

// Which column is the thread's `own`-th. Neighbouring threads move neighbouring bytes either way.
__forceinline__ int column_of(int own) {
  return blockIdx.x % kTiles * 4 * kThreads + (kPacked ? 4 * threadIdx.x + own : own * kThreads + threadIdx.x);
}

// The thread's four columns of a row, with zeros beyond the matrix.
__forceinline__ Four fetch(const f32* matrix, int row) {
  Four four{};
  if (kDepth % kPiece != 0 && row >= kDepth) return four;
  if (kPacked) return *reinterpret_cast<const Four*>(matrix + row * kRowStep + column_of(0));
#pragma unroll
  for (int own = 0; own < 4; ++own)
    four.all[own] = column_of(own) < kColumns ? matrix[row * kRowStep + column_of(own)] : 0;
  return four;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    multiply_pieces(const f32* __restrict__ vectors, const f32* __restrict__ matrix, f32* __restrict__ partials) {
  const int piece = blockIdx.x / kTiles;
  __shared__ Four staged[kPiece][kFours];
#pragma unroll 8
  for (int at = threadIdx.x; at < kPiece * kVectors; at += kThreads) {
    const int vector = kDepthStep == 1 ? at / kPiece : at % kVectors;
    const int along = kDepthStep == 1 ? at % kPiece : at / kVectors;
    const int row = piece * kPiece + along;
    staged[along][vector / 4].all[vector % 4] = row < kDepth ? vectors[vector * kVectorStep + row * kDepthStep] : 0;
  }
  __syncthreads();
  if (column_of(0) >= kColumns) return;

  Four sums[kVectors] = {};
  Four rows[kRowsAhead];
#pragma unroll
  for (int each = 0; each < kRowsAhead; ++each) rows[each] = fetch(matrix, piece * kPiece + each);
#pragma unroll 1
  for (int first = 0; first < kPiece; first += kRowsAhead) {
#pragma unroll
    for (int each = 0; each < kRowsAhead; ++each) {
      const Four row = rows[each];
      if (first + kRowsAhead < kPiece) rows[each] = fetch(matrix, piece * kPiece + first + kRowsAhead + each);
#pragma unroll
      for (int term = 0; term < kVectors * 4; ++term) {
        const int vector = term / 4, own = term % 4;
        sums[vector].all[own] =
            fma(staged[first + each][vector / 4].all[vector % 4], row.all[own], sums[vector].all[own]);
      }
    }
  }
#pragma unroll
  for (int vector = 0; vector < kVectors; ++vector) {
    f32* const line = partials + piece * kResults + i64{vector} * kColumns;
    if (kPacked) *reinterpret_cast<Four*>(line + column_of(0)) = sums[vector];
#pragma unroll
    for (int own = 0; own < 4; ++own) {
      if (!kPacked && column_of(own) < kColumns) line[column_of(own)] = sums[vector].all[own];
    }
  }
}

// A lane takes a result, and the warps take turns at its pieces.
extern "C" __global__ void __launch_bounds__(kThreads)
    add_pieces(const f32* __restrict__ partials, f32* result, f32 alpha, f32 beta) {
  __shared__ f32 of_warps[kThreads / kWarp][kWarp];
  const i64 at = i64{blockIdx.x} * kWarp + threadIdx.x % kWarp;
  f32 sum = 0;
#pragma unroll 16
  for (int piece = threadIdx.x / kWarp; piece < kPieces; piece += kThreads / kWarp)
    sum += partials[piece * kResults + lesser(at, kResults - 1)];
  of_warps[threadIdx.x / kWarp][threadIdx.x % kWarp] = sum;
  __syncthreads();
  if (threadIdx.x >= kWarp || at >= kResults) return;
  for (int warp = 1; warp < kThreads / kWarp; ++warp) sum += of_warps[warp][threadIdx.x];
  f32& element = result[at / kColumns * kResultVectorStep + at % kColumns * kResultColumnStep];
  element = beta == 0 ? alpha * sum : alpha * sum + beta * element;
}
