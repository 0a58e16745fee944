# exit: 2
# line: 12
# says: give them as a list
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      #define PARAMETERS float* to, float* from
      __global__ void k(PARAMETERS) {}
nodes:
  - {kernel: k, args: {from: x, to: x}, grid: 1}
