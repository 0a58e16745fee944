# exit: 3
# says: 'tally'
# says: finite range
buffers:
  x: {shape: 4, init: [1, 2, nan, 3]}
  bins: {type: i32, shape: 2}
nodes:
  - name: tally
    kernel: histogram(x, 0, max(x), bins)
