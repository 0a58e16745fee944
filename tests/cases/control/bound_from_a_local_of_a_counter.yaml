buffers:
  x: {type: i32, shape: 6}
nodes:
  - repeat: 3
    as: i
    do:
      - compute: |
          start = 2 * i
          x[start:start + 2] = i
expect:
  - x == arange(6) // 2
