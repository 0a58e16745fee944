# edges: f[0][0]>g[0] f[0][1]>g[0] f[1][0]>g[1] f[1][1]>g[1]
buffers:
  x: {shape: [2, 2]}
  y: {shape: 2}
nodes:
  - repeat: 2
    as: i
    do:
      - repeat: 2
        as: j
        name: inner
        do:
          - {fill: "x[i, j]", value: 1, name: f}
      - {fill: "y[i]", value: 1, name: g, after: [inner]}
