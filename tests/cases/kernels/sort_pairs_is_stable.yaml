params: {n: 100000}
buffers:
  keys: {type: i32, shape: n, init: 4 - arange(n) % 10}
  order: {like: keys, init: arange(n)}
  odd: {shape: 8, init: [-nan, 0.0, nan, -0.0, inf, -nan, 0.0, -inf]}
  odd_out: {like: odd}
  odd_order: {type: i32, shape: 8}
  wide_order: {like: odd_order}
  a: {type: i32, shape: 3, init: [2, 0, 1]}
  b: {like: a, init: [7, 8, 9]}
  ranks: {type: u8, shape: 3, init: [2, 0, 1]}
  rows: {shape: [3, 2], init: [[1, 2], [3, 4], [5, 6]]}
nodes:
  - kernel: sort_pairs(keys, order, keys, order)
  - kernel: sort_pairs(f64(odd), arange(8), odd_out, wide_order)
  - kernel: sort_pairs(odd, arange(8), odd_out, odd_order)
  - kernel: sort_pairs(a, b, b, a)
  - kernel: sort_pairs(ranks, rows, ranks, rows)
expect:
  - keys == arange(n) // (n // 10) - 5
  - order == arange(n) % (n // 10) * 10 + 4 - keys
  - {value: odd_order, equals: [7, 1, 3, 6, 4, 0, 2, 5]}
  - wide_order == odd_order
  - {value: odd_out, equals: [-inf, 0, 0, 0, inf, nan, nan, nan]}
  - {value: a, equals: [8, 9, 7]}
  - {value: b, equals: [0, 1, 2]}
  - {value: rows, equals: [[3, 4], [5, 6], [1, 2]]}
