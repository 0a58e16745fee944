# exit: 2
# line: 8
# says: has shape [3, 1], but this has [3]
buffers:
  x: {shape: [3, 1], init: 1}
nodes: []
expect:
  - {value: x, equals: [1, 1, 1]}
