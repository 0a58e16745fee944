# needs: gpu
# edges: first>second second>read
buffers:
  x: {type: i32, shape: 64, init: arange(64)}
  total: {type: i32}
kernels:
  tally:
    code: &code |
      __device__ int running = 5;
      __global__ void tally(const int* x) { atomicAdd(&running, x[threadIdx.x]); }
      __global__ void report(int* total) { *total = running; }
  report: {code: *code}
nodes:
  - {name: first, kernel: "tally(x[:32])", grid: 1, block: 32}
  - {name: second, kernel: "tally(x[32:])", grid: 1, block: 32}
  - {name: read, kernel: report(total), grid: 1, block: 1}
expect:
  - total == 5 + sum(x)
