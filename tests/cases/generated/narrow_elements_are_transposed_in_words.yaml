# Edges that cut a square, extents that only a smaller word divides, a staged array beside a direct one, and a batch.
buffers:
  bytes: {type: u8, shape: [516, 644], init: "(7 * arange(516)[:, None] + arange(644)) % 251"}
  turned: {type: u8, shape: [644, 516]}
  pairs: {type: u8, shape: [642, 514]}
  halves: {type: f16, shape: [2, 258, 258], init: "(arange(2 * 258 * 258) % 509).reshape(2, 258, 258)"}
  summed: {like: halves}
nodes:
  - compute: turned = bytes.T
  - compute: pairs = bytes[2:, 1:-1].T
  - compute: summed = halves + 2 * transpose(halves, (0, 2, 1))
expect:
  - turned == (arange(644)[:, None] + 7 * arange(516)) % 251
  - pairs == (arange(1, 643)[:, None] + 7 * arange(2, 516)) % 251
  - summed == halves + 2 * ((arange(2)[:, None, None] * 258 * 258 + arange(258)[:, None] + 258 * arange(258)) % 509)
