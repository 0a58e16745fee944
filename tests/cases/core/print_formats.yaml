# prints: 1000000 2    hi true {}
# prints: [0.1, 2.5] [0.10, 2.50] 0.1 [[], []] ffffffffffffffff
params: {n: 1e6, a: 2.0, word: {text: hi}, flag: true}
buffers:
  x: {shape: 2, init: [0.1, 2.5]}
  half: {type: f16, init: 0.1}
  empty: {shape: [2, 0]}
  most: {type: u64, init: 18446744073709551615}
nodes:
  - print: "{n} {a} {word:>5} {flag} {{}}"
  - print: "{x} {x:.2f} {half} {empty} {most:x}"
