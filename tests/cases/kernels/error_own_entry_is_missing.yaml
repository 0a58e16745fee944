# exit: 2
# line: 9
# says: blur_rows
# says: blur_columns
buffers:
  x: {shape: 32}
kernels:
  k:
    entry: blur
    code: |
      __global__ void blur_rows(float* x) {}
      __global__ void blur_columns(float* x) {}
nodes:
  - {kernel: "k(x)", grid: 1}
