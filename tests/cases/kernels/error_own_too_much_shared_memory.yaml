# exit: 2
# line: 11
# says: bytes of shared memory
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(x, 1)", grid: 1, shared: 300000}
