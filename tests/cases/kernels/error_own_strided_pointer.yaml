# exit: 2
# line: 11
# says: last axis is dense
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(x[::2], 1)", grid: 1}
