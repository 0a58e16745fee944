# As in NumPy, 0.3 lies below its edge 3 * 0.1, but in f32 the two are equal.
params: {n: 120000}
buffers:
  tenths: {type: f64, shape: 11, init: arange(11) / 10}
  of_f64: {type: i32, shape: 10}
  of_f32: {like: of_f64}
  odd: {shape: [2, 3], init: [[nan, inf, -inf], [2, 2, 1.6]]}
  finite: {type: i32, shape: 2}
  one_value: {type: i32, shape: 3}
  ramp: {type: i32, shape: n, init: arange(n) * 7919 % n}
  few: {type: u32, shape: 200, init: 5}
  more: {type: i64, shape: 3000, init: 5}
  many: {type: i32, shape: 40000, init: 5}
  itself: {shape: 4, init: [0, 0, 3, 1]}
nodes:
  - kernel: histogram(tenths, 0, 1, of_f64)
  - kernel: histogram(f32(tenths), 0, 1, of_f32)
  - kernel: histogram(odd, -2, 2, finite)
  - kernel: histogram(odd, 2, 2, one_value)
  - kernel: histogram(ramp, 0, n, few)
  - kernel: histogram(ramp, 0, n, more)
  - kernel: histogram(ramp, 0, n, many)
  - kernel: histogram(itself, min(itself), max(itself), itself[::-1])
expect:
  - {value: of_f64, equals: [1, 1, 2, 0, 1, 2, 1, 0, 1, 2]}
  - {value: of_f32, equals: [1, 1, 1, 1, 1, 1, 1, 1, 1, 2]}
  - {value: finite, equals: [0, 3]}
  - {value: one_value, equals: [1, 2, 0]}
  - few == 600
  - more == 40
  - many == 3
  - {value: itself, equals: [1, 0, 1, 2]}
