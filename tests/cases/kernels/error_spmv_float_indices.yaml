# exit: 2
# line: 7
# says: must hold integers
buffers:
  x: {shape: 4}
nodes:
  - kernel: spmv(x, x, x, x, x[1:])
