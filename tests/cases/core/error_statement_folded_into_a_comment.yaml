# exit: 2
# line: 8
# says: compute: |
buffers:
  x: {}
nodes:
  - compute: >
      x = x + 1  # add
      x = x * 2
