# Lines that are searched piece by piece: ties and NaNs in several pieces, the very last element, and lengths that no
# piece divides.
params: {n: 2053}
buffers:
  x: {shape: [n, n], init: "(arange(n * n) % 1009).reshape(n, n)"}
  found: {type: i64, shape: 5}
  columns: {type: i64, shape: n}
  rows: {type: i64, shape: 3}
nodes:
  - compute: |
      found[0] = argmax(x)
      found[1] = argmin(abs(x[1:, 1:] - 1000))
      x[-1, -1] = 2000
      found[2] = argmax(f64(x))
      x[1500, 7] = x[900, 9] = x[2000, 1] = nan
      found[3] = argmin(x)
      found[4] = nanargmax(x)
      columns = argmin(abs(arange(n)[:, None] - arange(n)[::-1]) // 2 + i32(x * 0), axis=0)
      rows = argmax(minimum(arange(1400001), [[5], [1400000], [700001]]), axis=1)
expect:
  - found == [1008, 1000 - (n + 1) % 1009, n * n - 1, 900 * n + 9, n * n - 1]
  - columns == maximum(arange(n)[::-1] - 1, 0)
  - rows == [5, 1400000, 700001]
