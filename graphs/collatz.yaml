description: Follows the Collatz sequences of many numbers. The graph launches itself from the device until all reach 1.
params:
  n: 1000
buffers:
  x: {type: i64, shape: n, init: arange(n) + 1}
  steps: {type: i32, shape: n}
graphs:
  step:
    - compute: steps += x != 1
    - compute: x = where(x == 1, 1, where(x % 2 == 0, x // 2, 3 * x + 1))
    - spawn: step
      when: any(x != 1)
      max: 2000
run:
  - launch: step
  - print: "up to {n}, {argmax(steps) + 1} takes the most steps: {max(steps)}"
expect:
  - x == 1
  - value: steps[:7]
    equals: [0, 1, 7, 2, 5, 8, 16]
