buffers:
  offsets: {type: i32, shape: 4, init: [0, 2, 2, 4]}
  columns: {type: i32, shape: 4, init: [2, 0, 1, 1]}
  values: {shape: 4, init: [1, 2, 3, 4]}
  x: {shape: 3, init: [1, 10, 100]}
  y: {like: x, init: nan}
  wide: {like: y, type: f64}
  half: {like: y, type: f16}
  unaligned: {shape: 4}
  spaced: {shape: 6}
  repeated: {shape: 1}
  no_entries: {like: y, init: nan}
nodes:
  - kernel: spmv(offsets, columns, values, x, y)
  - kernel: spmv(i64(offsets), i64(columns), f64(values), x, wide)
  - kernel: spmv(offsets, i64(columns), f16(values), f16(x), half)
  - kernel: spmv(offsets, columns, values, x, unaligned[1:])
  - kernel: spmv(offsets, columns, values[::-1], x, spaced[::2])
  - kernel: spmv(offsets[::3], 0 * columns, values, x[1:2], repeated)
  - kernel: spmv(0 * offsets, columns[:0], values[:0], x, no_entries)
  - kernel: spmv(offsets, columns, values, x, x)
expect:
  - {value: y, equals: [102, 0, 70]}
  - wide == y
  - half == y
  - unaligned[1:] == y
  - {value: spaced, equals: [403, 0, 0, 0, 30, 0]}
  - repeated == 100
  - no_entries == 0
  - x == y
