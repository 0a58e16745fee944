# exit: 2
# line: 10
# says: 300 does not fit u8
buffers:
  u: {type: u8, init: 200}
nodes:
  - repeat: 5
    as: i
    do:
      - compute: u = minimum(u, i * 100)
