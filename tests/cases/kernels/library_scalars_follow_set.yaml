# json: graphs.work.builds = 1
# prints: [2, 2] [[6]]
# prints: [4, 0] [[33]]
params: {high: 3.0, alpha: 1.0, beta: 0.0}
buffers:
  x: {shape: 4, init: arange(4)}
  bins: {type: i32, shape: 2}
  c: {shape: [1, 1], init: nan}
graphs:
  work:
    - kernel: histogram(x, 0, high, bins)
    - kernel: gemm(x[None], 0 * x[:, None] + 1, c, alpha, beta)
    - print: "{bins} {c}"
run:
  - launch: work
  - set: {high: 8.0, alpha: 5.0, beta: 0.5}
  - launch: work
