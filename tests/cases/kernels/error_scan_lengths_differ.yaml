# exit: 2
# line: 8
# says: must have shape [4]
buffers:
  x: {shape: 4}
  out: {shape: 3}
nodes:
  - kernel: scan(x, out)
