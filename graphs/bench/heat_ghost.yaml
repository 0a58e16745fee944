description: Heat diffusion with the cold rim stored as ghost cells.
params:
  m: 128
  steps: 24
  k: 0.2
  angle: pi * (m // 32 + 1) / (m - 1)
  decay: 1 - 4 * k * (1 - cos(angle))
buffers:
  wave: {type: f64, shape: m, init: sin(angle * arange(m))}
  u:
    shape: [m, m]
    init: wave[:, None] * wave
nodes:
  - repeat: steps
    do:
      - compute: |
          u[1:-1, 1:-1] += k * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])
expect:
  - value: u
    equals: wave[:, None] * wave * decay ** steps
    atol: 1e-4
