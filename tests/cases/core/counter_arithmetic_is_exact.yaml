# A counter gives what a param of the same value would, whether or not its loop needs unrolling for that.
params: {c: 3e8}
buffers:
  zeta: {type: f64}
  inverse: {type: f64}
  cube: {type: f64}
  rest: {type: i32}
  h: {type: u64}
  low: {type: u8}
  x: {shape: 2}
nodes:
  - {repeat: 300, as: i, do: [compute: zeta += 1 / (i + 1) ** 8]}
  - {repeat: 4, as: i, do: [compute: inverse += (i + 1) ** -1]}
  - {repeat: 2, as: i, do: [compute: cube = (c + i) ** 3]}
  - {repeat: 5, as: i, do: [compute: rest = i * 6364136223846793005 % 1000]}
  - {repeat: 2, as: i, do: [compute: h += i * 0x9E3779B97F4A7C15]}
  - {repeat: 300, as: i, do: [{if: i < 256, then: [compute: "low = maximum(low, i)"]}]}
  - {repeat: 2, as: i, do: [compute: x = uniform(i * 1e3)]}
expect:
  - {value: zeta, equals: 1.004077356197944, rtol: 1e-12}
  - {value: inverse, equals: 25 / 12, rtol: 1e-12}
  - cube == (c + 1) ** 3
  - rest == 20 and h == 0x9E3779B97F4A7C15 and low == 255
  - x == uniform(1000, 2)
