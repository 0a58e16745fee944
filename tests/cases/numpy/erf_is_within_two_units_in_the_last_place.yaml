# A GPU has our own erf of f32. `--set bits=23` tries every value of these sizes.
params: {bits: 14}
buffers:
  x: {shape: [24, 2 ** bits], init: "ldexp(1 + arange(2 ** bits) / 2 ** bits, arange(-20, 4)[:, None])"}
  y: {like: x}
  mirrored: {like: x}
  ends: {shape: 6, init: [-0.0, 1e-42, 3e38, inf, -inf, nan]}
nodes:
  - compute: y = erf(x); mirrored = erf(-x); ends = erf(ends)
expect:
  - abs(f64(y) - erf(f64(x))) <= 2 * f64(y - nextafter(y, 0))
  - mirrored == -y
  - ends[0] == 0 and signbit(ends[0]) and ends[1] > 1.12e-42 and ends[1] < 1.14e-42
  - ends[2:5] == [1, 1, -1]
  - isnan(ends[5])
