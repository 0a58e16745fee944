params: {k: -1}
buffers:
  s: {type: u64, init: 5}
  less: {type: bool}
graphs:
  compare: [compute: less = s < k]
run:
  - launch: compare
  - set: {k: 2 ** 72}
  - launch: compare
expect:
  - less
