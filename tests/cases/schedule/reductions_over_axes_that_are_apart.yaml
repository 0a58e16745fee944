# The CPU reduces each line first, whole and where the reduction is cut into pieces.
buffers:
  x: {type: i32, shape: [600, 7, 256], init: "(arange(600 * 7 * 256) ** 2 % 101).reshape(600, 7, 256)"}
  sums: {type: i64, shape: 7}
  least: {type: i32, shape: 7}
  centred: {type: i64, shape: [5, 7, 30]}
nodes:
  - compute: |
      sums = sum(x, axis=(0, 2))
      least = min(x[:9, :, 3:40] - arange(9)[:, None, None], axis=(0, 2))
      centred = x[:5, :, :30] - sum(x[:5, :, :30], axis=(0, 2), keepdims=True)
expect:
  - sums == sum(sum(x, axis=2), axis=0)
  - least == min(min(x[:9, :, 3:40], axis=2) - arange(9)[:, None], axis=0)
  - centred == x[:5, :, :30] - sum(sum(x[:5, :, :30], axis=2), axis=0)[:, None]
