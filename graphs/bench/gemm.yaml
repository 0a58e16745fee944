description: One matrix product, checked through its row sums.
params:
  m: 256
buffers:
  a: {shape: [m, m], init: uniform(1)}
  b: {like: a, init: uniform(2)}
  c: {like: a}
nodes:
  - kernel: gemm(a, b, c)
expect:
  - value: sum(f64(c), axis=1)
    equals: sum(a * sum(f64(b), axis=1), axis=1)
    rtol: 1e-4
