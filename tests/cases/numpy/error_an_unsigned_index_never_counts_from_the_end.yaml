# exit: 3
# line: 9
# says: 4294967295
buffers:
  x: {shape: 5}
  at: {type: u32, shape: 2, init: [1, 4294967295]}
  y: {shape: 2}
nodes:
  - compute: y = x[at]
  - compute: y += x[at]
