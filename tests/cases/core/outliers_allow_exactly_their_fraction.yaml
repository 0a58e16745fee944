buffers:
  x: {shape: 100, init: arange(100) < 29}
nodes: []
expect:
  - {value: x, equals: 0, outliers: 0.29}
