# exit: 2
# line: 10
# says: undefined
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x) {
        x[0] = missing;
      }
nodes:
  - {kernel: "k(x)", grid: 1}
