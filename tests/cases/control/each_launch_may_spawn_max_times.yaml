buffers:
  x: {type: i32}
graphs:
  again: [compute: x += 1, {spawn: again, max: 5, when: x % 6 != 0}]
run: [launch: again, launch: again]
expect:
  - x == 12
