# exit: 2
# line: 7
# says: 3 columns
buffers:
  a: {shape: [2, 3]}
nodes:
  - kernel: gemm(a, a, a)
