# needs: gpu
# json: graphs.step.builds = 1
# json: graphs.step.updated_nodes = 1
params: {by: 1.0}
buffers:
  x: {shape: 32}
kernels:
  bump:
    code: "__global__ void bump(float* x, float by) { x[threadIdx.x] += by; }"
graphs:
  step:
    - {kernel: "bump(x, 2 * by)", grid: 1, block: 32}
    - {kernel: "bump(x, 100)", grid: 1, block: 32}
run:
  - launch: step
  - set: {by: 4.0}
  - launch: step
expect:
  - x == 210
