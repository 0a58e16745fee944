description: Launches of a long chain, in laps; with `updating`, a param that one node uses changes before each.
params:
  n: 4096
  steps: 1000
  laps: 2
  launches: 3
  updating: true
  gain: 0.0
buffers:
  a: {shape: n}
  b: {like: a}
  latest: {type: f64}
kernels:
  relax: {source: relax.cu}
graphs:
  chain:
    - repeat: steps / 2
      do:
        - kernel: relax(b, a, n)
          threads: n
          block: 256
        - kernel: relax(a, b, n)
          threads: n
          block: 256
    - compute: latest = gain + f64(a[0] > 0)
run:
  - repeat: laps
    do:
      - if: updating
        then:
          - repeat: launches
            do:
              - set: {gain: gain + 1}
              - launch: chain
        else:
          - repeat: launches
            do:
              - launch: chain
      - sync: chain
      - print: lap
expect:
  - latest == 1 + where(updating, laps * launches, 0)
  - value: a
    equals: 1 - 0.999 ** (steps * laps * launches)
    rtol: 1e-3
