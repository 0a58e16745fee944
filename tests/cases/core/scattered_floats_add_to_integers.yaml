# The sum converts, as it does without an index.
buffers:
  at: {type: i32, shape: 2, init: [0, 1]}
  twice: {like: at, init: [1, 1]}
  y: {type: i32, shape: 2, init: 5}
  u: {type: u8, shape: 2, init: [5, 200]}
  v: {shape: 2, init: [2, -100]}
nodes:
  - compute: |
      y[at] += -0.5
      y[twice] += 2.5
      u[at] -= v
expect:
  - {value: y, equals: [4, 8]}
  - {value: u, equals: [3, 255]}
