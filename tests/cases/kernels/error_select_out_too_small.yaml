# exit: 2
# line: 9
# says: room for all 4
buffers:
  x: {shape: 4}
  out: {shape: 3}
  count: {type: i32}
nodes:
  - kernel: select(x, x, out, count)
