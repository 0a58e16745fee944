# needs: gpu
# prints: first
# prints: device 1
# prints: between
# prints: device holds 7
# prints: device 2
# prints: last
buffers:
  x: {type: i32, init: 7}
kernels:
  say:
    code: |
      __global__ void say(int what) { printf("device %d\n", what); }
  show:
    code: |
      __global__ void show(const int* x) { printf("device holds %d\n", *x); }
nodes:
  - print: first
  - {kernel: say(1), grid: 1, block: 1}
  - print: between
  - {kernel: show(x), grid: 1, block: 1}
  - {kernel: say(2), grid: 1, block: 1}
  - print: last
