# needs: gpu
buffers:
  x: {type: i32, shape: 32}
kernels:
  ranks:
    code: |
      #include <cooperative_groups.h>
      __global__ void __cluster_dims__(16, 1, 1) ranks(int* x) {
        x[blockIdx.x] = cooperative_groups::this_cluster().block_rank();
      }
nodes:
  - {kernel: ranks(x), grid: 32, block: 1}
expect:
  - x == arange(32) % 16
