# exit: 2
# says: cannot stand inside the 'if'
buffers:
  x: {}
graphs:
  outer: [{if: x > 0, then: [call: inner]}]
  inner: [record: done]
run: [launch: outer]
