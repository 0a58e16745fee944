# edges: a[0]>last a[1]>last
buffers: {x: {shape: 4}, y: {shape: 2}, z: {}, s: {}}
nodes:
  - repeat: 2
    as: i
    do:
      - {name: a, compute: "y[i] = 1"}
      - {if: false and s > 0, then: [{repeat: 2, as: j, do: [compute: "x[j + 9] = 1"]}]}
  - {name: last, compute: z = 1, after: [a]}
