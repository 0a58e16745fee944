# exit: 2
# line: 11
# says: not a pointer
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(x, x)", grid: 1}
