# exit: 2
# says: {text: photo.npy}
params:
  input: photo.npy
nodes: []
