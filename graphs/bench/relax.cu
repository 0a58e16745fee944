__global__ void relax(float* y, const float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 0.999f * x[i + 1 == n ? 0 : i + 1] + 0.001f;
}
