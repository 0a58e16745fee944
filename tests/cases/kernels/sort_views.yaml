params: {n: 20011}
buffers:
  x: {type: i64, shape: n, init: (arange(n) * 7919 % n - 9) * 2 ** 33}
  table: {type: i64, shape: [n, 2], init: -1}
  unaligned: {type: i64, shape: n + 1}
  shifted: {type: i32, shape: 5, init: [4, -3, 2, 1, 9]}
  huge: {type: u32, shape: 3, init: [4000000000, 1, 2147483648]}
  one: {shape: 1, init: 7}
nodes:
  - kernel: sort(x[::-1], table[:, 1])
  - kernel: sort(x, unaligned[1:])
  - kernel: sort(x, x[::-1])
  - kernel: sort(shifted[:4], shifted[1:])
  - kernel: sort(huge, huge)
  - kernel: sort(one, one)
expect:
  - table[:, 0] == -1
  - table[:, 1] == (arange(n) - 9) * 2 ** 33
  - unaligned[1:] == table[:, 1]
  - x[::-1] == table[:, 1]
  - {value: shifted, equals: [4, -3, 1, 2, 4]}
  - {value: huge, equals: [1, 2147483648, 4000000000]}
  - one == 7
