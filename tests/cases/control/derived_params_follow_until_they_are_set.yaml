# prints: 1 2 3
# prints: 2.5 5 6
# prints: 7 7 8
# prints: 0 7 8
params: {a: 1, b: 2 * a, c: b + 1}
graphs:
  show: [print: "{a} {b} {c}"]
run:
  - launch: show
  - set: {a: 2.5}
  - launch: show
  - set: {b: 7, a: b}
  - launch: show
  - set: {a: 0}
  - launch: show
