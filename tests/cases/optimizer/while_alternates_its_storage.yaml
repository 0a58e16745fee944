description: A stencil and a swap in device loops, whose buffers take turns in two halves; odd, even and no passes.
params: {m: 200}
buffers:
  u: {type: i32, shape: [m, m], init: "reshape(arange(m * m), m, m) % 53"}
  v: {like: u}
  w: {like: u, init: u}
  older: {like: u}
  n: {type: i32}
nodes:
  - repeat: 3
    as: round
    do:
      - {fill: n, value: 0}
      - while: n < 3 * round + 0 * max(u)
        do:
          - compute: u[1:-1, 1:-1] = (u[:-2, 1:-1] + 2 * u[1:-1, 2:]) % 101
          - compute: n += 1
  - until: n == 11
    do:
      - compute: v = (roll(u, 1, axis=0) + u) % 101
      - swap: [u, v]
      - compute: n += 1
  - repeat: 9
    do:
      - compute: w[1:-1, 1:-1] = (w[:-2, 1:-1] + 2 * w[1:-1, 2:]) % 101
  - repeat: 5
    do:
      - copy: w
        to: older
      - compute: w = (roll(w, 1, axis=0) + w) % 101
expect:
  - u == w
  - v == older
