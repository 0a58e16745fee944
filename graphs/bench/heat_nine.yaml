description: Heat diffusion with the nine-point Laplacian.
params:
  m: 128
  steps: 24
  k: 0.2
  angle: pi * (m // 32 + 1) / (m + 1)
  decay: 1 + k / 6 * (16 * cos(angle) + 4 * cos(angle) ** 2 - 20)
buffers:
  wave: {type: f64, shape: m, init: sin(angle * (arange(m) + 1))}
  u:
    shape: [m, m]
    init: wave[:, None] * wave
nodes:
  - repeat: steps
    do:
      - compute: |
          g = pad(u, 1)
          sides = g[:-2, 1:-1] + g[2:, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:]
          corners = g[:-2, :-2] + g[:-2, 2:] + g[2:, :-2] + g[2:, 2:]
          u += k / 6 * (4 * sides + corners - 20 * u)
expect:
  - value: u
    equals: wave[:, None] * wave * decay ** steps
    atol: 1e-4
