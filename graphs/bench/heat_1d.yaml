description: Heat diffusion along a rod of m * m cells.
params:
  m: 128
  steps: 24
  k: 0.2
  n: m * m
  angle: pi * (n // 32 + 1) / (n + 1)
  decay: 1 - 2 * k * (1 - cos(angle))
buffers:
  u: {shape: n, init: sin(angle * (arange(n) + 1))}
nodes:
  - repeat: steps
    do:
      - compute: |
          g = pad(u, 1)
          u += k * (g[:-2] + g[2:] - 2 * u)
expect:
  - value: u
    equals: sin(angle * (arange(n) + 1)) * decay ** steps
    atol: 1e-4
