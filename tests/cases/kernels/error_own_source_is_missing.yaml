# exit: 2
# line: 8
# says: absent.cu
buffers:
  x: {shape: 32}
kernels:
  k:
    source: absent.cu
nodes:
  - {kernel: "k(x)", grid: 1}
