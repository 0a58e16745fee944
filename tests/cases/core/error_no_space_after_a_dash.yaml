# exit: 2
# says: space after this dash
nodes:
  - print: a
  -print: b
