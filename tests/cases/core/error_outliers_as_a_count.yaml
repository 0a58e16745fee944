# exit: 2
# line: 8
# says: fraction
buffers:
  x: {shape: 100}
nodes: []
expect:
  - {value: x, equals: 1, outliers: 5}
