params: {n: 300001}
buffers:
  ones: {type: u8, shape: n, init: 1}
  wide: {type: i64, shape: n}
  wrapped: {like: ones}
  floats: {shape: n + 3, init: 1}
  shifted: {type: i32, shape: 5, init: [1, -2, 3, 4, 5]}
  grid: {type: f64, shape: [3, 2], init: [[1, 0], [2, 0], [3, 0]]}
  parts: {shape: 3, init: 0.75}
  whole: {type: i32, shape: 3}
nodes:
  - kernel: scan(ones, wide)
  - kernel: scan(ones, wrapped)
  - kernel: scan(floats[3:], floats[3:])
  - kernel: scan(shifted[:4], shifted[1:])
  - kernel: scan(grid[::-1, 0], grid[:, 1])
  - kernel: scan(parts, whole)
expect:
  - wide == arange(n) + 1
  - wrapped == wide % 256
  - floats[3:] == wide
  - {value: shifted, equals: [1, 1, -1, 2, 6]}
  - {value: grid, equals: [[1, 3], [2, 5], [3, 6]]}
  - {value: whole, equals: [0, 1, 2]}
