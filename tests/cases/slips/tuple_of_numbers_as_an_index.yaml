# line: 7
# line: 10
# says: write x[i, j] for an element
buffers: {s: {shape: [3, 3]}, t: {like: s}}
nodes:
  - compute: |
      s[(0, 2)] = 1
  - compute: |
      at = 0, 1
      t[at] = 1
expect:
  - sum(s, axis=1) == [3, 0, 3]
  - sum(t, axis=1) == [3, 3, 0]
