# exit: 2
# says: compute: |
buffers:
  x: {}
nodes:
  - compute:
      twice = 2 * x
      x = twice + 1
