# json: graphs.step.builds = 1
buffers:
  x: {init: 1}
  next: {}
graphs:
  step: [compute: next = x + 1]
run:
  - repeat: 3
    do: [launch: step, swap: [x, next]]
expect:
  - x == 4
