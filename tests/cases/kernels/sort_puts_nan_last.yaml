params: {n: 300007}
buffers:
  shuffle: {type: i32, shape: n, init: arange(n) * 7919 % n}
  single: {shape: n, init: "where(shuffle >= n - 500, -nan, where(shuffle >= n - 900, nan, shuffle - 1000))"}
  double: {like: single, type: f64, init: single}
  single_out: {like: single}
  double_out: {like: double}
  half: {type: f16, shape: 5, init: [-nan, inf, 1, nan, -inf]}
  only: {shape: 3, init: -nan}
  zeros: {shape: 4, init: [0.0, -0.0, -1, 0.0]}
nodes:
  - kernel: sort(single, single_out)
  - kernel: sort(double, double_out)
  - kernel: sort(half, half)
  - kernel: sort(only, only)
  - kernel: sort(zeros, zeros)
expect:
  - single_out[:-900] == arange(n - 900) - 1000
  - isnan(single_out[-900:])
  - double_out[:-900] == arange(n - 900) - 1000
  - isnan(double_out[-900:])
  - {value: half, equals: [-inf, 1, inf, nan, nan]}
  - isnan(only)
  - {value: 1 / zeros, equals: [-1, inf, -inf, inf]}
