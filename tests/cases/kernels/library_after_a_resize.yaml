params: {n: 10}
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
graphs:
  work:
    - compute: x = size(x) - arange(size(x))
    - kernel: sort_pairs(x, arange(size(x)), sorted, order)
    - kernel: sort(x, sorted)
    - kernel: scan(sorted, sums)
    - kernel: select(x, x % 2 == 0, kept, count)
    - kernel: histogram(x, 1, size(x), bins)
    - kernel: gemm(x[None], 0 * x[:, None] + 1, square)
    - kernel: spmv(arange(size(x) + 1), order, 0 * x + 1, x, same)
    - compute: total += (sums[-1] == square[0, 0]) * all(same == sorted) * (count + bins[1])
run:
  - launch: work
  - {resize: x, shape: 30000}
  - {resize: sorted, shape: 30000}
  - {resize: order, shape: 30000}
  - {resize: sums, shape: 30000}
  - {resize: kept, shape: 30000}
  - {resize: same, shape: 30000}
  - launch: work
  - {resize: x, shape: 20000}
  - {resize: sorted, shape: 20000}
  - {resize: order, shape: 20000}
  - {resize: sums, shape: 20000}
  - {resize: kept, shape: 20000}
  - {resize: same, shape: 20000}
  - launch: work
expect:
  - total == 10 + 30000 + 20000
