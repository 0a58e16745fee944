# exit: 3
# says: 'stray'
# prints: 1
# prints: 2
buffers:
  x: {shape: 3}
  i: {type: i32}
nodes:
  - repeat: 1e12
    do:
      - compute: i += 1
      - {compute: "x[i] = 1", name: stray}
      - print: "{i}"
  - print: never
