# exit: 2
# says: broken.cu:3
# says: undefined
buffers:
  x: {shape: 32}
kernels:
  k:
    source: sources/broken.cu
    entry: broken
nodes:
  - {kernel: "k(x)", grid: 1}
