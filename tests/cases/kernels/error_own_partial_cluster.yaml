# exit: 2
# line: 11
# says: whole number of clusters
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void k(float* x, unsigned char n) {}
nodes:
  - {kernel: "k(x, 1)", grid: 3, cluster: 2}
