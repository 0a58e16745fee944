# Passes that walk the last axis move packs: forwards, backwards, and where a later pass overwrites an earlier one's store.
buffers:
  x: {type: i32, shape: [300, 204], init: "(arange(300)[:, None] + arange(204) ** 2) % 7"}
  ahead: {like: x, init: x}
  back: {type: i16, shape: [300, 204], init: x}
  twice: {type: f64, shape: [300, 204], init: x}
nodes:
  - {repeat: "range(1, 204)", as: k, do: [compute: "ahead[:, k] += ahead[:, k - 1]"]}
  - {repeat: "range(202, -1, -1)", as: k, do: [compute: "back[:, k] += back[:, k + 1]"]}
  - {repeat: 203, as: k, do: [compute: "twice[:, k + 1] += twice[:, k]; twice[:, k] *= 2"]}
expect:
  - ahead == cumsum(x, axis=1)
  - back == cumsum(x[:, ::-1], axis=1)[:, ::-1]
  - twice == cumsum(x, axis=1) * where(arange(204) < 203, 2, 1)
