# exit: 2
# line: 8
# says: u8 cannot hold
buffers:
  x: {shape: 300}
  count: {type: u8}
nodes:
  - kernel: select(x, x, x, count)
