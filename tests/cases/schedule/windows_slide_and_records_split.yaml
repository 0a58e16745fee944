# Neighbouring points share the loads of a short window and of a longer one, and a thread splits a whole record.
buffers:
  x: {type: i32, shape: 68035, init: arange(68035) ** 2 % 17}
  short: {type: i32, shape: 68023}
  long: {type: i32, shape: 68000}
  records: {type: i32, shape: [66001, 3], init: "reshape(arange(3 * 66001), 66001, 3)"}
  fields: {type: i32, shape: [3, 66001]}
nodes:
  - compute: |
      short = convolve(x, full(13, i32(1)), "valid")
      long = convolve(x, full(36, i32(1)), "valid")
      fields = records.T
expect:
  - short[1:] - short[:-1] == x[13:] - x[:-13]
  - long[1:] - long[:-1] == x[36:] - x[:-36]
  - short[0] == sum(x[:13]) and long[0] == sum(x[:36])
  - fields == 3 * arange(66001) + arange(3)[:, None]
