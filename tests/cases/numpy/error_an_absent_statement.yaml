# exit: 2
# line: 7
# says: formulas lack NumPy's 'putmask'
buffers:
  x: {shape: 4}
nodes:
  - compute: np.putmask(x, x > 0, 2 * x)
