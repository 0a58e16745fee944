description: Any grid and block give the same result, whole warps or not, too few threads or far too many.
params: {n: 100003}
buffers:
  x: {type: i64, shape: n, init: arange(n)}
  y: {like: x}
  m: {type: i32, shape: [37, 211], init: "reshape(arange(37 * 211), 37, 211) % 13"}
  rows: {type: i64, shape: 37}
  sums: {type: i64, shape: 4}
  half: {type: f16, shape: 7}
nodes:
  - {fill: y, value: 3, grid: 1, block: 1}
  - {compute: y += x, grid: [3, 2, 2], block: [5, 3, 2]}
  - {compute: "sums[0] = sum(y)", grid: 7, block: 50}
  - {compute: "sums[1] = sum(y)", grid: [5000, 2], block: [32, 4]}
  - {compute: "sums[2] = max(y)", block: 1024}
  - {compute: y = y - min(y), grid: 2, block: 33}
  - {compute: "rows = sum(m, axis=1)", grid: 2, block: 64}
  - {compute: "sums[3] = sum(rows) - sum(m)", block: 96}
  - {compute: "half[x[:700] % 7] += 1", grid: 3, block: 17}
  - {copy: "y[:-1]", to: "y[1:]", block: 128}
expect:
  - sums[:2] == n * (n - 1) // 2 + 3 * n
  - sums[2] == n + 2
  - sums[3] == 0
  - y == maximum(x - 1, 0)
  - half == 100
