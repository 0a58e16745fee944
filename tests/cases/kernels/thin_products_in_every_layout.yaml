# A GPU has a kernel of its own for these. Each factor runs along the depth or across it, whole or off every alignment.
buffers:
  w: {shape: [1600, 1604], init: "(arange(1600 * 1604) ** 2 % 7).reshape(1600, 1604) - 3"}
  x: {shape: [16, 1604], init: "(arange(16 * 1604) ** 2 % 5).reshape(16, 1604) - 2"}
  t: {shape: [1604, 16], init: x.T}
  across: {shape: [8, 1604]}
  along: {shape: [1600, 16]}
  turned: {shape: [1604, 12], init: 1}
  odd: {shape: [5, 1601]}
  odd_along: {shape: [1599, 7]}
nodes:
  - compute: |
      across = x[:8, :1600] @ w
      along = w @ t
      turned += 2 * (w.T @ t[:1600, 4:])
      odd = x[1:6, 1:1600] @ w[1:, 3:]
      odd_along = w[1:, 1:] @ x[:7, 1:].T
expect:
  - across == i32(x[:8, :1600]) @ i32(w)
  - along == i32(w) @ i32(t)
  - turned == 1 + 2 * (i32(w.T) @ i32(t[:1600, 4:]))
  - odd == i32(x[1:6, 1:1600]) @ i32(w[1:, 3:])
  - odd_along == i32(w[1:, 1:]) @ i32(x[:7, 1:].T)
