// A separable blur of a grey image, whose edge pixels repeat outwards. TILE is the side of a block.
__constant__ float taps[2 * RADIUS + 1];

template <class Pixel>
__global__ void blur(float* out, const Pixel* image, int width, int height) {
  constexpr int kSide = TILE + 2 * RADIUS;
  __shared__ float tile[kSide][kSide];
  __shared__ float across[kSide][TILE];
  const int left = blockIdx.x * TILE;
  const int top = blockIdx.y * TILE;

  for (int row = threadIdx.y; row < kSide; row += TILE) {
    const int y = min(max(top + row - RADIUS, 0), height - 1);
    for (int column = threadIdx.x; column < kSide; column += TILE)
      tile[row][column] = image[y * width + min(max(left + column - RADIUS, 0), width - 1)];
  }
  __syncthreads();

  for (int row = threadIdx.y; row < kSide; row += TILE) {
    float sum = 0;
    for (int tap = 0; tap <= 2 * RADIUS; ++tap) sum += taps[tap] * tile[row][threadIdx.x + tap];
    across[row][threadIdx.x] = sum;
  }
  __syncthreads();

  float sum = 0;
  for (int tap = 0; tap <= 2 * RADIUS; ++tap) sum += taps[tap] * across[threadIdx.y + tap][threadIdx.x];
  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = sum;
}
