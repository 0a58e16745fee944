description: Heat diffusion with a fourth-order Laplacian, checked where the rim has not yet been felt.
params:
  m: 128
  steps: 24
  k: 0.1
  angle: pi * (m // 32 + 1) / (m + 1)
  rim: 2 * steps
  decay: 1 + k / 12 * (64 * cos(angle) - 4 * cos(2 * angle) - 60)
buffers:
  wave: {type: f64, shape: m, init: sin(angle * (arange(m) + 1))}
  u:
    shape: [m, m]
    init: wave[:, None] * wave
nodes:
  - repeat: steps
    do:
      - compute: |
          g = pad(u, 2)
          near = g[1:-3, 2:-2] + g[3:-1, 2:-2] + g[2:-2, 1:-3] + g[2:-2, 3:-1]
          far = g[:-4, 2:-2] + g[4:, 2:-2] + g[2:-2, :-4] + g[2:-2, 4:]
          u += k / 12 * (16 * near - far - 60 * u)
expect:
  - value: u[rim:-rim, rim:-rim]
    equals: wave[rim:-rim, None] * wave[rim:-rim] * decay ** steps
    atol: 1e-4
