# exit: 2
# says: takes a float type, not i64
include: [krylov]
functions:
  double(u): 2 * u
buffers:
  x: {type: i64, shape: 4}
nodes:
  - call: cg(double, 1, x)
