buffers:
  x: {type: i32}
  turns: {type: i32}
graphs:
  shift: [compute: x *= 10]
  loops:
    - {repeat: 3, do: [spawn: shift]}
    - {while: x < 2, do: [compute: x += 1, spawn: shift]}
  ping: [compute: turns += 1, {spawn: pong, when: turns < 7}]
  pong: [compute: turns += 1, spawn: ping]
run: [launch: loops, launch: ping]
expect:
  - x == 200000
  - turns == 7
