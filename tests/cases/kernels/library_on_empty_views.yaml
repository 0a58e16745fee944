buffers:
  none: {shape: 0}
  other: {like: none}
  indices: {type: i32, shape: 0}
  x: {shape: [2, 2], init: 3}
  count: {type: i32, init: 5}
  bins: {type: i32, shape: 3, init: 5}
nodes:
  - kernel: scan(none, other)
  - kernel: sort(none, other)
  - kernel: sort_pairs(none, indices, other, indices)
  - kernel: select(none, none > 0, other, count)
  - kernel: histogram(none, 0, 1, bins)
  - kernel: gemm(x[:0], x, x[2:])
  - kernel: spmv(indices, indices, none, x[0], other)
expect:
  - count == 0
  - bins == 0
  - x == 3
