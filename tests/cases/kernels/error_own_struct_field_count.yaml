# exit: 2
# line: 12
# says: list of its 2 fields
buffers:
  x: {shape: 32}
kernels:
  k:
    code: |
      struct Span { float* data; int size; };
      __global__ void k(Span x) {}
nodes:
  - {kernel: "k([x])", grid: 1}
