# exit: 2
# line: 11
# says: at most 64 threads
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void __launch_bounds__(64) k(float* x) {}
nodes:
  - {kernel: "k(x)", grid: 1, block: 128}
