buffers:
  a: {shape: [2, 2], init: [[1, 2], [3, 4]]}
  aa: {like: a, init: [[7, 10], [15, 22]]}
  itself: {like: a, init: a}
  framed: {shape: [4, 4], init: -1}
  turned: {like: a}
  zero: {init: 0}
  two: {init: 2}
  fixed_zero: {like: a, init: nan}
  stored_zero: {like: a, init: nan}
  blended: {like: a, init: 1}
  no_terms: {like: a, init: 1}
  half: {type: f16, shape: [4, 3], init: "reshape(arange(12), 4, 3)"}
  half_out: {like: half}
  large: {type: f16, shape: [1, 1], init: 2047}
  wide: {shape: [1, 1]}
nodes:
  - kernel: gemm(itself, itself, itself, beta=1)
  - kernel: gemm(a, a, framed[1:3, 1:3])
  - kernel: gemm(transpose(a), a[:, ::-1], turned)
  - kernel: gemm(a, a, fixed_zero)
  - kernel: gemm(a, a, stored_zero, two, zero)
  - kernel: gemm(a, a, blended, alpha=zero, beta=two)
  - kernel: gemm(a[:, :0], a[:0], no_terms, beta=3)
  - kernel: gemm(half[1:2], half[1:], half_out[3:])
  - kernel: gemm(large, large, wide)
expect:
  - itself == aa + a
  - framed[1:3, 1:3] == aa
  - sum(framed) == sum(aa) - 12
  - {value: turned, equals: [[14, 10], [20, 14]]}
  - fixed_zero == aa
  - stored_zero == 2 * aa
  - blended == 2
  - no_terms == 3
  - {value: "half_out[3]", equals: [78, 90, 102]}
  - wide == 2047 * 2047
