# exit: 2
# line: 7
# says: overlap
buffers:
  x: {shape: 4}
nodes:
  - kernel: sort_pairs(x, x, x, x)
