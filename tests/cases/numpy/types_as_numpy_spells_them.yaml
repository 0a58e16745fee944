functions:
  wrapped(t): full(1, 200).astype(t)[0]
buffers:
  small: {type: i8}
  found: {type: f64, shape: 4}
nodes:
  - compute: |
      found[0] = wrapped(small.dtype)
      found[1] = wrapped("i1") + wrapped(np.ubyte)
      found[2] = np.array(0.1, dtype="f4") == f32(0.1)
      found[3] = np.array(0.1, dtype="d") == f64(0.1)
expect:
  - found == [-56, 144, 1, 1]
