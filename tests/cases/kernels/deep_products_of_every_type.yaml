# A GPU splits these along their depth. The views start off any alignment, and no partial sum may be rounded to 16 bits.
params: {k: 6001}
buffers:
  a: {shape: [k + 1, 25], init: "(arange(k + 1)[:, None] + arange(25)) % 2 * 3"}
  b: {shape: [k + 1, 20], init: "where(arange(k + 1)[:, None] < 3001, 1, -1) * (1 + arange(20) % 2)"}
  wanted: {shape: [24, 19], init: "einsum('ki,kj->ij', i32(a[1:, 1:]), i32(b[1:, 1:]))"}
  single: {shape: [25, 19], init: 1}
  double: {like: wanted, type: f64}
  half: {like: wanted, type: f16}
  brain: {like: wanted, type: bf16}
nodes:
  - repeat: 2
    do: [compute: "single[1:] += a[1:, 1:].T @ b[1:, 1:]"]
  - compute: |
      double = f64(a[1:, 1:].T) @ f64(b[1:, 1:])
      half = f16(a[1:, 1:].T) @ f16(b[1:, 1:])
      brain = bf16(a[1:, 1:].T) @ bf16(b[1:, 1:])
expect:
  - single[1:] == 1 + 2 * wanted
  - double == wanted
  - half == wanted
  - brain == wanted
