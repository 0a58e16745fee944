# exit: 2
# line: 11
# says: a view or null
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(1, 1)", grid: 1}
