description: Two independent fills, a built-in kernel, a formula and a print. The edges between them are inferred.
params:
  n: 1e6
  a: 2.0
buffers:
  x: {type: f32, shape: n}
  y: {like: x}
  average: {type: f64}
nodes:
  - fill: x
    value: 1
  - fill: y
    value: 3
  - kernel: axpy(a, x, y)
  - compute: average = mean(y)
  - print: "the average is {average}"
expect:
  - {value: average, equals: a + 3, rtol: 1e-5}
