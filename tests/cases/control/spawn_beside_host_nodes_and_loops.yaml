# json: graphs.main.host_fallbacks = 1
# prints: 3
description: A launch from the device would hang beside a conditional node, so the host takes the spawn.
buffers:
  n: {type: i32}
  seen: {type: i32}
graphs:
  main:
    - {while: n < 3, do: [compute: n += 1]}
    - print: "{n}"
    - {spawn: later, when: n == 3}
  later:
    - compute: seen = 10 * n
run:
  - launch: main
expect:
  - seen == 30
