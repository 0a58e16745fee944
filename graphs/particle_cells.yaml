description: Particles drift on a torus, and are sorted into the cells of a grid after every step.
params:
  n: 100000
  side: 32
  steps: 10
  dt: 0.01
buffers:
  start: {shape: [n, 2], init: uniform(1)}
  velocity: {like: start, init: normal(2)}
  position: {like: start, init: start}
  id: {type: i32, shape: n, init: arange(n)}
  cell: {like: id}
  order: {like: id, temp: true}
  population: {type: i32, shape: [side, side], save: population.png}
  first: {type: i32, shape: side * side + 1}  # cell c holds the particles first[c]:first[c + 1]
nodes:
  - repeat: steps
    do:
      - compute: |
          position = (position + dt * velocity[id]) % 1
          square = minimum(i32(position * side), side - 1)
          cell = square[:, 1] * side + square[:, 0]
      - kernel: sort_pairs(cell, arange(n), cell, order)
      - compute: position = position[order]
      - compute: id = id[order]
      - kernel: histogram(cell, 0, side * side, population)
      - kernel: scan(reshape(population, side * side), first[1:])
  - print: "cells hold from {min(population)} to {max(population)} particles"
expect:
  - first[-1] == n
  - (first[cell] <= arange(n)) and (arange(n) < first[cell + 1])
  - abs(position[:, 0] * side - cell % side - 0.5) <= 0.5
  - abs(position[:, 1] * side - cell // side - 0.5) <= 0.5
  - sum(id) == n * (n - 1) // 2
  - {value: "sin(2 * pi * position)", equals: "sin(2 * pi * (start + steps * dt * velocity)[id])", atol: 1e-4}
