# An index is checked in its own width, and counts from the end only if its type has a sign.
buffers:
  x: {type: i32, shape: 300, init: arange(300)}
  small: {type: i8, shape: 3, init: [-128, -1, 127]}
  bytes: {type: u8, shape: 3, init: [0, 128, 255]}
  words: {type: i32, shape: 3, init: [-300, -1, 299]}
  unsigned: {type: u32, shape: 3, init: [0, 1, 299]}
  long: {type: i64, shape: 3, init: [-300, -1, 299]}
  found: {type: i32, shape: [5, 3]}
nodes:
  - compute: found = stack([x[small], x[bytes], x[words], x[unsigned], x[long]])
expect:
  - found == [[172, 299, 127], [0, 128, 255], [0, 299, 299], [0, 1, 299], [0, 299, 299]]
