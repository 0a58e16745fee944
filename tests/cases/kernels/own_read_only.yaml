# needs: gpu
# edges: left>unmarked right>unmarked
buffers:
  x: {type: i32, shape: 32, init: 3}
  out: {type: i32, shape: [3, 32]}
kernels:
  twice:
    code: "__global__ void twice(int* out, int* in) { out[threadIdx.x] = 2 * in[threadIdx.x]; }"
nodes:
  - {name: left, kernel: "twice(out[0], x)", grid: 1, block: 32, read_only: [x]}
  - {name: right, kernel: "twice(out[1], x)", grid: 1, block: 32, read_only: [x]}
  - {name: unmarked, kernel: "twice(out[2], x)", grid: 1, block: 32}
expect:
  - out == 6
