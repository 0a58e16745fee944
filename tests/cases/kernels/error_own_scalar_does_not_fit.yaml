# exit: 2
# line: 11
# says: 256 does not fit
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(x, 256)", grid: 1}
