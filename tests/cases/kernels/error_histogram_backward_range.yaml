# exit: 2
# line: 8
# says: low <= high
buffers:
  x: {shape: 4}
  bins: {shape: 2}
nodes:
  - kernel: histogram(x, 1, 0, bins)
