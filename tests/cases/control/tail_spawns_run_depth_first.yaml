buffers:
  trail: {type: i64}
graphs:
  one: [spawn: two, spawn: four, compute: trail = 10 * trail + 1]
  two: [spawn: three, compute: trail = 10 * trail + 2]
  three: [compute: trail = 10 * trail + 3]
  four: [compute: trail = 10 * trail + 4]
run:
  - launch: one
  - compute: trail = 10 * trail + 5
expect:
  - trail == 12345
