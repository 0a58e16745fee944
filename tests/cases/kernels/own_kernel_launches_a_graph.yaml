# needs: gpu
buffers:
  x: {type: i32, shape: 4}
kernels:
  start:
    code: |
      __global__ void start(cudaGraphExec_t next, int* x) {
        x[0] += 1;
        cudaGraphLaunch(next, cudaStreamGraphTailLaunch);
      }
graphs:
  first:
    - kernel: start(second, x)
      grid: 1
      block: 1
  second:
    - compute: x = 2 * x + 1
run:
  - launch: first
  - launch: first
expect:
  - {value: x, equals: [9, 3, 3, 3]}
