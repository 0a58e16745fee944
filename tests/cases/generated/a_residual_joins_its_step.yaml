# The rim holds the extremes, and must not count in reductions of the interior that share the step's kernel.
buffers:
  start: {type: i32, shape: [130, 132], init: "pad((arange(127 * 130) ** 2 % 11).reshape(127, 130), ((1, 2), (1, 1)), constant_values=50)"}
  u: {like: start, init: start}
  found: {type: i32, shape: 3}
nodes:
  - compute: |
      w = (u[:-3, 1:-1] + u[2:-1, 1:-1] + u[1:-2, :-2] + u[1:-2, 2:]) % 13 + 1
      found[0] = max(abs(w - u[1:-2, 1:-1]))
      found[1] = min(w + u[1:-2, 1:-1])
      u[1:-2, 1:-1] = w
      found[2] = sum(u[1:-2, 1:-1])
expect:
  - u[1:-2, 1:-1] == (start[:-3, 1:-1] + start[2:-1, 1:-1] + start[1:-2, :-2] + start[1:-2, 2:]) % 13 + 1
  - u[-2:] == 50
  - found[0] == max(abs(u - start))
  - found[1] == min(u + start)
  - found[2] == sum(u) - 50 * (130 * 132 - 127 * 130)
