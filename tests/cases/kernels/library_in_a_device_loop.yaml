# json: graphs.main.host_fallbacks = 0
params: {n: 20000}
buffers:
  x: {shape: n}
  sorted: {like: x}
  order: {like: x, type: i32}
  sums: {like: x, type: f64}
  kept: {like: x}
  same: {like: x}
  count: {like: sums, type: i32, shape: []}
  bins: {like: count, shape: 2}
  square: {like: sums, shape: [1, 1]}
  total: {like: count, type: f64}
nodes:
  - while: total < 3 * n
    max: 3
    do:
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
  - total == 3 * n
