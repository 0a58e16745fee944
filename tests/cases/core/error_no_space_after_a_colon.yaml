# exit: 2
# line: 5
# says: as in 'n: 4'
params:
  n:4
  m: 5
nodes: []
