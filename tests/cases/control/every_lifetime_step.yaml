# prints: [[1, 2]]
# prints: [[1, 2], [0, 0]]
# prints: [[1, 2, 9], [0, 0, 9], [7, 8, 9]]
# prints: []
# prints: [[0]]
# prints: [0, 0, 0]
buffers:
  x: {type: i32, shape: [2, 2], init: [[1, 2], [3, 4]]}
graphs:
  show: [print: "{x}"]
run:
  - {reserve: x, shape: 100}
  - {resize: x, shape: [1, 2]}
  - launch: show
  - {resize: x, shape: [2, 2]}
  - launch: show
  - {resize: x, shape: [3, 3], value: [7, 8, 9]}
  - launch: show
  - clear: x
  - shrink: x
  - launch: show
  - {resize: x, shape: [1, 1], value: 5}
  - free: x
  - alloc: x
  - launch: show
  - {alloc: x, shape: 3}
  - launch: show
