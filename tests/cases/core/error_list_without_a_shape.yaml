# exit: 2
# says: has no 'shape'
buffers:
  x: {init: [1, 2]}
nodes: []
