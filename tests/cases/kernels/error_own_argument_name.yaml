# exit: 2
# line: 10
# says: there is no parameter 'count' for k(float* x, int n)
buffers:
  x: {shape: 32}
kernels:
  k:
    code: __global__ void k(float* x, int n) {}
nodes:
  - {kernel: k, args: {x: x, count: 32}, grid: 1}
