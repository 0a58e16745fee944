# exit: 2
# line: 11
# says: at most 16 blocks
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(x, 1)", grid: 32, cluster: 32}
