# needs: gpu
params: {n: 15000}
buffers:
  x: {type: i32, shape: n, init: arange(n)}
kernels:
  reverse:
    code: |
      __global__ void reverse(int* x, int n) {
        extern __shared__ int held[];
        for (int i = threadIdx.x; i < n; i += blockDim.x) held[i] = x[i];
        __syncthreads();
        for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = held[n - 1 - i];
      }
nodes:
  - {kernel: "reverse(x, 13000)", grid: 1, block: 256, shared: 4 * 13000}
  - {kernel: "reverse(x, 13000)", grid: 1, block: 256, shared: 4 * n}
  - {kernel: "reverse(x, 1)", grid: 1, block: 256, shared: 4}
  - {kernel: "reverse(x, n)", grid: 1, block: 256, shared: 4 * n}
expect:
  - x == n - 1 - arange(n)
