description: A graph that launches itself again from the device.
params:
  launches: 500
buffers:
  count: {type: i32}
graphs:
  again:
    - compute: count += 1
    - spawn: again
      when: count < launches
run:
  - launch: again
expect:
  - count == launches
