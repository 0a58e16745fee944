buffers:
  x: {shape: [64, 2], init: "reshape(arange(128), 64, 2)"}
  y: {like: x}
nodes:
  - repeat: 64
    as: i
    do:
      - {save: "x[i]", to: "rows/{i:02}.npy"}
      - {load: "y[i]", from: "rows/{i:02}.npy"}
expect:
  - y == x
