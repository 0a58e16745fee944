params: {k: 5}
buffers:
  s: {type: f64}
graphs:
  square:
    - {repeat: 3, as: i, do: [compute: s = (i * k) ** 2]}
run:
  - set: {k: 2 ** 49}
  - launch: square
  - set: {k: 5}
  - repeat: 12
    do:
      - launch: square
      - set: {k: 10 * k}
expect:
  - {value: s, equals: 1e24, rtol: 1e-12}
