# exit: 2
# line: 12
# says: has 16 bytes
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __constant__ float taps[4];
      __global__ void k(float* x) { *x = taps[0]; }
nodes:
  - {kernel: "k(x)", grid: 1, symbols: {taps: x}}
