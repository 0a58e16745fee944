# exit: 2
# line: 7
# says: must be 1-D
buffers:
  x: {shape: [2, 2]}
nodes:
  - kernel: sort(x, x)
