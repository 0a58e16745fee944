# exit: 2
# line: 7
# says: write 2.0
buffers:
  x: {}
nodes:
  - compute: x = 2.0f * x
