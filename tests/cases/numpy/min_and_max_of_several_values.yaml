params: {dx: 0.5, dy: 0.25, dz: 2, step: "min(dx, dy, dz)", cells: "max(1, 3, 2)"}
buffers:
  x: {shape: cells, init: [4, -1, 7]}
  most: {}
nodes:
  - compute: most = max(x[0], step, x[2], x[1])
expect:
  - step == 0.25
  - most == 7
