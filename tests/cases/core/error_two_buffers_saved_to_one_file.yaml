# exit: 2
# line: 6
# says: 'x' is saved
buffers:
  x: {save: out.npy}
  y: {save: ./out.npy}
nodes: []
