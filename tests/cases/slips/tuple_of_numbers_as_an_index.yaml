# line: 9
# line: 12
# line: 13
# says: write x[i, j] for an element
functions: {corner(x): "return 0, len(x) - 1"}
buffers: {s: {shape: [3, 3]}, t: {like: s}, u: {like: s}}
nodes:
  - compute: |
      s[(0, 2)] = 1
  - compute: |
      at = 0, 1
      t[at] = 1
  - compute: u[corner(u)] = 1
expect:
  - sum(s, axis=1) == [3, 0, 3]
  - sum(t, axis=1) == [3, 3, 0]
  - u == s
