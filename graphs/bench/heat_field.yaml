description: Heat diffusion with a conductivity field, chosen so that the first state only fades.
params:
  m: 128
  steps: 24
  k: 0.2
  angle: pi * (m // 32 + 1) / (m + 1)
  slow: 2 - 2 * cos(angle)
  fast: 2 - 2 * cos(3 * angle)
  decay: 1 - k * slow
buffers:
  third: {type: f64, shape: m, init: 0.05 + 0.1 * cos(2 * angle * (arange(m) + 1))}
  wave: {type: f64, shape: m, init: sin(angle * (arange(m) + 1)) * (1 + third)}
  bend: {like: wave, init: (slow + fast * third) / (1 + third)}
  conductivity:
    shape: [m, m]
    init: k * slow / (bend[:, None] + bend)
  u:
    shape: [m, m]
    init: wave[:, None] * wave
nodes:
  - repeat: steps
    do:
      - compute: |
          g = pad(u, 1)
          u += conductivity * (g[:-2, 1:-1] + g[2:, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:] - 4 * u)
expect:
  - value: u
    equals: wave[:, None] * wave * decay ** steps
    atol: 1e-4
