description: Heat diffusion on a plate with odd sides, so that no row is aligned.
params:
  m: 128
  steps: 24
  k: 0.2
  down: pi * (m // 32 + 1) / m
  across: pi * (m // 32 + 1) / (m + 2)
  decay: 1 - 2 * k * (2 - cos(down) - cos(across))
buffers:
  column: {type: f64, shape: m - 1, init: sin(down * (arange(m - 1) + 1))}
  row: {type: f64, shape: m + 1, init: sin(across * (arange(m + 1) + 1))}
  u:
    shape: [m - 1, m + 1]
    init: column[:, None] * row
nodes:
  - repeat: steps
    do:
      - compute: |
          g = pad(u, 1)
          u += k * (g[:-2, 1:-1] + g[2:, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:] - 4 * u)
expect:
  - value: u
    equals: column[:, None] * row * decay ** steps
    atol: 1e-4
