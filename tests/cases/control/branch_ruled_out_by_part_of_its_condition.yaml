params: {n: 3}
buffers:
  x: {type: i32, shape: n}
nodes:
  - repeat: n
    as: i
    do:
      - if: i < n - 1 and x[0] == 0
        then: [compute: "x[i + 1] = x[i] + 1"]
  - if: x[0] == 1 or not n > 5
    then: [compute: "x[0] = 7"]
    else: [compute: "x[5] = 7"]
expect:
  - {value: x, equals: [7, 1, 2]}
