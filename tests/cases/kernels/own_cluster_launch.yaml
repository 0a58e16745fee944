# needs: gpu
buffers:
  x: {type: i32, shape: 8, init: arange(8)}
kernels:
  rotate:
    code: |
      #include <cooperative_groups.h>
      __global__ void rotate(int* x) {
        const auto cluster = cooperative_groups::this_cluster();
        __shared__ int mine;
        mine = x[blockIdx.x];
        cluster.sync();
        x[blockIdx.x] = *cluster.map_shared_rank(&mine, (cluster.block_rank() + 1) % cluster.num_blocks());
        cluster.sync();
      }
nodes:
  - {kernel: rotate(x), grid: 8, block: 1, cluster: 4}
  - {kernel: rotate(x), grid: 8, block: 1, cluster: [2, 1, 1]}
expect:
  - {value: x, equals: [2, 1, 0, 3, 6, 5, 4, 7]}
