# exit: 2
# line: 11
# says: aligned to 16 bytes
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float4* x) {}
nodes:
  - {kernel: "k(x[1:])", grid: 1}
