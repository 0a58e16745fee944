description: Coupled fields, mixed paddings, a counter and three axes, each against the same steps with fixed launches.
params: {h: 301, w: 1030, steps: 13}
buffers:
  u: {type: i32, shape: [h, w], init: floor(100 * uniform(1))}
  v: {like: u, init: floor(100 * uniform(2))}
  p: {like: u, init: u}
  q: {like: u, init: v}
  cube: {type: i32, shape: [20, 30, 40], init: floor(100 * uniform(3))}
  same: {like: cube, init: cube}
nodes:
  - repeat: steps
    as: k
    do:
      - compute: u = (u + pad(v, 2, "edge")[4:, :-4] + roll(u, 1, axis=1) + k) % 101
      - compute: v = (v + pad(u, 1)[:-2, 2:] + arange(w)) % 101
  - repeat: steps
    as: k
    do:
      - {compute: "p = (p + pad(q, 2, 'edge')[4:, :-4] + roll(p, 1, axis=1) + k) % 101", block: 64}
      - {compute: "q = (q + pad(p, 1)[:-2, 2:] + arange(w)) % 101", block: 64}
  - repeat: 5
    do:
      - compute: cube[1:-1, 1:-1, 1:-1] = (cube[2:, 1:-1, :-2] + cube[1:-1, :-2, 2:]) % 101
      - {compute: "same[1:-1, 1:-1, 1:-1] = (same[2:, 1:-1, :-2] + same[1:-1, :-2, 2:]) % 101", block: 64}
expect:
  - u == p
  - v == q
  - cube == same
