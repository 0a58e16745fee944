# exit: 2
# line: 7
# says: 'grid' and 'block'
buffers:
  x: {shape: 4}
nodes:
  - kernel: axpy<<<1, 4>>>(2, x, x)
