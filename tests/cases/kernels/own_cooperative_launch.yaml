# needs: gpu
params: {n: 2048}
buffers:
  x: {type: i32, shape: n, init: arange(n)}
kernels:
  reverse:
    code: |
      #include <cooperative_groups.h>
      __global__ void reverse(int* x) {
        const auto grid = cooperative_groups::this_grid();
        const int mirrored = x[grid.size() - 1 - grid.thread_rank()];
        grid.sync();
        x[grid.thread_rank()] = mirrored + 1;
      }
nodes:
  - repeat: 3
    do:
      - {kernel: reverse(x), threads: n, block: 128, cooperative: true}
expect:
  - x == n + 2 - arange(n)
