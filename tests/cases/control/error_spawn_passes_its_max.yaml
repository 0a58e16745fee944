# exit: 3
# says: 'endless'
buffers:
  x: {type: i32}
graphs:
  again: [compute: x += 1, {spawn: again, max: 5, name: endless}]
run: [launch: again]
