description: A loop on the device, with one small kernel and the test in each pass.
params:
  n: 4096
  passes: 500
buffers:
  a: {shape: n}
nodes:
  - fill: a
    value: 0
  - while: a[0] < passes
    do:
      - compute: a += 1
expect:
  - a == passes
