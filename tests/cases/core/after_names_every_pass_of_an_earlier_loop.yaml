# edges: f[0]>g[0] f[1]>g[0] f[0]>g[1] f[1]>g[1] g[0]>h[0] g[1]>h[1]
buffers:
  x: {shape: [3, 2]}
nodes:
  - repeat: 2
    as: i
    do:
      - {fill: "x[0, i]", value: 1, name: f}
  - repeat: 2
    as: i
    do:
      - {fill: "x[1, i]", value: 1, name: g, after: [f]}
      - {fill: "x[2, i]", value: 1, name: h, after: [g]}
