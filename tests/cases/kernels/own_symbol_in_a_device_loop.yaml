# needs: gpu
buffers:
  x: {type: i32, init: 1}
kernels:
  add_step:
    code: |
      __constant__ int step;
      __global__ void add_step(int* x) { *x += step; }
nodes:
  - while: x < 1000
    do:
      - {kernel: add_step(x), grid: 1, block: 1, symbols: {step: x}}
expect:
  - x == 1024
