buffers:
  x: {type: i32, shape: 6, init: [5, 0, 7, 0, 0, 9]}
  grid: {shape: [2, 3], init: [[1, -2, 3], [-4, 5, -6]]}
  spaced: {type: f64, shape: 12, init: 8}
  unaligned: {shape: 4, init: 8}
  untouched: {like: x, init: 8}
  counts: {type: i64, shape: 4, init: -1}
nodes:
  - kernel: select(x, x > 100, untouched, counts[0])
  - kernel: select(x, x, x, counts[1])
  - kernel: select(grid, grid > 0, spaced[::2], counts[2])
  - kernel: select(grid[1], grid[1] < 0, unaligned[1:], counts[3])
expect:
  - untouched == 8
  - {value: x, equals: [5, 7, 9, 0, 0, 9]}
  - {value: spaced, equals: [1, 8, 3, 8, 5, 8, 8, 8, 8, 8, 8, 8]}
  - {value: unaligned, equals: [8, -4, -6, 8]}
  - {value: counts, equals: [0, 3, 3, 2]}
