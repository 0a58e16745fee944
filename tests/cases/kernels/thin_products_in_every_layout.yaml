# A GPU has a kernel of its own for these: vectors that are rows or columns, and a matrix that is whole or off every
# alignment.
buffers:
  w: {shape: [4100, 4104], init: "(arange(4100 * 4104) ** 2 % 7).reshape(4100, 4104) - 3"}
  x: {shape: [16, 4100], init: "(arange(16 * 4100) ** 2 % 5).reshape(16, 4100) - 2"}
  t: {shape: [4100, 16], init: x.T}
  wanted: {type: i32, shape: [16, 4104], init: i32(x) @ i32(w)}
  of_rows: {shape: [8, 4104]}
  of_columns: {shape: [4104, 7], init: 1}
  odd: {shape: [5, 4101]}
nodes:
  - compute: |
      of_rows = x[:8] @ w
      of_columns += 2 * (w.T @ t[:, 9:])
      odd = x[1:6, 1:] @ w[1:, 3:]
expect:
  - of_rows == wanted[:8]
  - of_columns == 1 + 2 * wanted[9:].T
  - odd == wanted[1:6, 3:] - x[1:6, :1] * w[0, 3:]
