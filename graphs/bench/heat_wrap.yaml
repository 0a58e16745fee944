description: Heat diffusion on a torus.
params:
  m: 128
  steps: 24
  k: 0.2
  angle: 2 * pi * (m // 64 + 1) / m
  decay: 1 - 4 * k * (1 - cos(angle))
buffers:
  wave: {type: f64, shape: m, init: cos(angle * arange(m) + 1)}
  u:
    shape: [m, m]
    init: wave[:, None] * wave
nodes:
  - repeat: steps
    do:
      - compute: |
          g = pad(u, 1, "wrap")
          u += k * (g[:-2, 1:-1] + g[2:, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:] - 4 * u)
expect:
  - value: u
    equals: wave[:, None] * wave * decay ** steps
    atol: 1e-4
