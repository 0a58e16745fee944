# exit: 2
# line: 11
# says: __cluster_dims__
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      __global__ void __cluster_dims__(2, 1, 1) k(float* x) {}
nodes:
  - {kernel: "k(x)", grid: 4, cluster: 4}
