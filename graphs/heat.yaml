description: Heat spreads from a hot disc across an insulated plate, and none of it is lost.
params:
  m: 256
  steps: 400
  k: 0.2
buffers:
  x: {shape: m, init: "linspace(-1, 1, m)"}
  u:
    shape: [m, m]
    init: where(x[:, None] ** 2 + x ** 2 < 0.2 ** 2, 100, 20)
  before: {type: f64, init: mean(f64(u))}
nodes:
  - repeat: steps
    do:
      - name: diffuse
        compute: |
          g = pad(u, 1, "edge")
          u += k * (g[:-2, 1:-1] + g[2:, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:] - 4 * u)
  - print: "after {steps} steps the hottest point is at {max(u):.1f} degrees, and the mean at {mean(u):.2f}"
expect:
  - {value: mean(f64(u)), equals: before, rtol: 1e-5}
  - {value: u, equals: transpose(u), atol: 1e-3}
  - u >= 19.99 and u <= 100.01
