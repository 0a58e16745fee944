# exit: 2
# line: 11
# says: takes 2 arguments, not 1
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(x)", grid: 1}
