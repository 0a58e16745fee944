# exit: 3
# line: 9
# says: outside 'x'
buffers:
  x: {shape: 10}
  at: {type: i32, shape: 4, init: -1}
  y: {shape: 4}
nodes:
  - compute: y = x[u64(at)]
