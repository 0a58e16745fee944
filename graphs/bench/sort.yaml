description: One sort of random keys.
params:
  n: 2 ** 16
buffers:
  keys: {shape: n, init: uniform(1)}
  ordered: {like: keys}
nodes:
  - kernel: sort(keys, ordered)
expect:
  - ordered[:-1] <= ordered[1:]
  - sum(i64(ordered * 2 ** 24)) == sum(i64(keys * 2 ** 24))
