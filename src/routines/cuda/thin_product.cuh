// A product of f32 in which one factor has at most 16 lines, so that its time is that of reading the other once. A
// block takes 32 lines of the wide factor through the whole depth, and a thread a square of 4 by 4 of each factor at a
// time. Settings: kThreads and kDepth; the Factor types MUDARUN_WIDE and MUDARUN_THIN; and the result's steps kWideStep
// and kThinStep along their lines.

struct alignas(16) Four {
  f32 all[4];
};

// Indexed by line and then by depth.
struct Square {
  f32 at[4][4];
};

// With kPacked, the axis whose step is 1 may be loaded 16 bytes at a time.
template <int Lines, i64 kLineStep, i64 kDepthStep, bool kPacked>
struct Factor {
  static constexpr int kLines = Lines;

  // It has zeros where the factor has ended.
  static __forceinline__ Square fetch(const f32* factor, int first_line, int first_depth) {
    constexpr bool kAlongDepth = kDepthStep == 1;
    Square square{};
#pragma unroll
    for (int outer = 0; outer < 4; ++outer) {
      Four pack{};
#pragma unroll
      for (int inner = 0; inner < 4; ++inner) {
        const int line = kAlongDepth ? outer : inner;
        const int depth = kAlongDepth ? inner : outer;
        const bool inside = first_line + line < kLines && (kDepth % 4 == 0 || first_depth + depth < kDepth);
        const f32* from = factor + (first_line + line) * kLineStep + (first_depth + depth) * kDepthStep;
        if (kPacked && inner == 0 && inside) pack = *reinterpret_cast<const Four*>(from);
        if (!kPacked && inside) pack.all[inner] = *from;
        square.at[line][depth] = pack.all[inner];
      }
    }
    return square;
  }
};

using Wide = MUDARUN_WIDE;
using Thin = MUDARUN_THIN;

constexpr int kSquaresAcross = kWarp / 4;
constexpr int kThinLines = (Thin::kLines + 3) / 4 * 4;

extern "C" __global__ void __launch_bounds__(kThreads)
    thin_product(const f32* __restrict__ wide, const f32* __restrict__ thin, f32* result, f32 alpha, f32 beta) {
  const int own_line = threadIdx.x % kSquaresAcross * 4;
  f32 sums[kThinLines][4] = {};
#pragma unroll 2
  for (int depth = threadIdx.x / kSquaresAcross * 4; depth < kDepth; depth += kThreads / kSquaresAcross * 4) {
    const Square of_wide = Wide::fetch(wide, blockIdx.x * kWarp + own_line, depth);
#pragma unroll
    for (int first = 0; first < kThinLines; first += 4) {
      const Square of_thin = Thin::fetch(thin, first, depth);
#pragma unroll
      for (int term = 0; term < 4 * 4 * 4; ++term) {
        const int along = term / 16, i = term / 4 % 4, j = term % 4;
        sums[first + i][j] = fma(of_thin.at[i][along], of_wide.at[j][along], sums[first + i][j]);
      }
    }
  }

  __shared__ f32 of_warps[kThreads / kWarp][kThinLines][kWarp];
#pragma unroll
  for (int each = 0; each < kThinLines * 4; ++each) {
    f32 sum = sums[each / 4][each % 4];
    for (int apart = kSquaresAcross; apart < kWarp; apart *= 2) sum += __shfl_xor_sync(kAllLanes, sum, apart);
    if (threadIdx.x % kWarp < kSquaresAcross) of_warps[threadIdx.x / kWarp][each / 4][own_line + each % 4] = sum;
  }
  __syncthreads();
  const int line = blockIdx.x * kWarp + threadIdx.x % kWarp;
  for (int i = threadIdx.x / kWarp; i < Thin::kLines && line < Wide::kLines; i += kThreads / kWarp) {
    f32 sum = 0;
    for (const auto& of_warp : of_warps) sum += of_warp[i][threadIdx.x % kWarp];
    f32& element = result[line * kWideStep + i * kThinStep];
    element = beta == 0 ? alpha * sum : alpha * sum + beta * element;
  }
}
