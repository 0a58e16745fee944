description: Heat diffusion in double precision.
params:
  m: 128
  steps: 24
  k: 0.2
  angle: pi * (m // 32 + 1) / (m + 1)
  decay: 1 - 4 * k * (1 - cos(angle))
buffers:
  wave: {type: f64, shape: m, init: sin(angle * (arange(m) + 1))}
  u:
    type: f64
    shape: [m, m]
    init: wave[:, None] * wave
nodes:
  - repeat: steps
    do:
      - compute: |
          g = pad(u, 1)
          u += k * (g[:-2, 1:-1] + g[2:, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:] - 4 * u)
expect:
  - value: u
    equals: wave[:, None] * wave * decay ** steps
    atol: 1e-10
