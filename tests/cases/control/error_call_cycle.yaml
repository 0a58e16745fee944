# exit: 2
# says: a -> b -> a
graphs:
  a: [call: b]
  b: [call: a]
run: [launch: a]
