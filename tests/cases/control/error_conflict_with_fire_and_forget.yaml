# exit: 2
# line: 10
# says: fire and forget
buffers:
  x: {}
graphs:
  aside: [compute: x += 1]
  first:
    - {spawn: aside, start: now}
    - compute: x += 2
run: [launch: first]
