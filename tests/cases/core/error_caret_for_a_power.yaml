# exit: 2
# says: '**'
buffers:
  x: {}
nodes:
  - compute: x = x ^ 2
