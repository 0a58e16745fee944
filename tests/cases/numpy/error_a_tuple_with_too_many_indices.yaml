# exit: 2
# line: 7
# says: too many indices for 's'
buffers:
  s: {shape: [3, 3]}
nodes:
  - compute: s[diag_indices(3, ndim=3)] = 1
