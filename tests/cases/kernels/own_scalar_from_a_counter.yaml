# needs: gpu
buffers:
  x: {shape: 32}
kernels:
  bump:
    code: "__global__ void bump(float* x, float by) { x[threadIdx.x] += by; }"
nodes:
  - repeat: 5
    as: i
    do:
      - {kernel: "bump(x, i * i)", grid: 1, block: 32}
expect:
  - x == 30
