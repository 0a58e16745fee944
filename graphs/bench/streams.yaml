description: Two independent chains on two streams, in laps; without `both`, only the first.
params:
  n: 4096
  steps: 1000
  laps: 2
  launches: 3
  both: true
  relaxed: 1 - 0.999 ** (steps * laps * launches)
buffers:
  a: {shape: n}
  b: {like: a}
  c: {like: a}
  d: {like: a}
kernels:
  relax: {source: relax.cu}
graphs:
  first:
    - repeat: steps / 2
      do:
        - {kernel: "relax(b, a, n)", threads: n, block: 256}
        - {kernel: "relax(a, b, n)", threads: n, block: 256}
  second:
    - repeat: steps / 2
      do:
        - {kernel: "relax(d, c, n)", threads: n, block: 256}
        - {kernel: "relax(c, d, n)", threads: n, block: 256}
run:
  - repeat: laps
    do:
      - repeat: launches
        do:
          - {launch: first, stream: left}
          - if: both
            then:
              - {launch: second, stream: right}
      - sync: first
      - sync: second
      - print: lap
expect:
  - {value: a, equals: relaxed, rtol: 1e-3}
  - {value: c, equals: "where(both, relaxed, 0)", rtol: 1e-3}
