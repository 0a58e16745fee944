params: {n: 100}
buffers:
  x: {shape: n, place: host}
  sorted: {like: x, place: host}
  order: {like: x, type: i32, place: host}
  sums: {like: x, type: f64, place: host}
  kept: {like: x, place: host}
  same: {like: x, place: host}
  count: {like: sums, type: i32, shape: [], place: host}
  bins: {like: count, shape: 2, place: host}
  square: {like: sums, shape: [1, 1], place: host}
  total: {like: count, type: f64, place: host}
nodes:
  - compute: x = size(x) - arange(size(x))
  - kernel: sort_pairs(x, arange(size(x)), sorted, order)
  - kernel: sort(x, sorted)
  - kernel: scan(sorted, sums)
  - kernel: select(x, x % 2 == 0, kept, count)
  - kernel: histogram(x, 1, size(x), bins)
  - kernel: gemm(x[None], 0 * x[:, None] + 1, square)
  - kernel: spmv(arange(size(x) + 1), order, 0 * x + 1, x, same)
  - compute: total += (sums[-1] == square[0, 0]) * all(same == sorted) * (count + bins[1])
expect:
  - total == n
