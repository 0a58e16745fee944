params: {n: 50000}
buffers:
  offsets: {type: i32, shape: n + 1, init: 3 * arange(n + 1)}
  columns: {type: i32, shape: 3 * n + 1, init: ((arange(3 * n + 1) - 1) // 3 + (arange(3 * n + 1) - 1) % 3 - 1) % n}
  values: {shape: 3 * n + 1, init: (arange(3 * n + 1) - 1) % 3 + 1}
  x: {shape: n + 1, init: arange(n + 1) % 97}
  y: {shape: n, init: nan}
nodes:
  - kernel: spmv(offsets, columns[1:], values[1:], x[1:], y)
expect:
  - y == roll(x[1:], 1, axis=0) + 2 * x[1:] + 3 * roll(x[1:], -1, axis=0)
