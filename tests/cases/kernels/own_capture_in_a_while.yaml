# needs: gpu
params: {by: 1}
buffers:
  x: {type: i32, shape: 32}
  seen: {like: x}
kernels:
  advance:
    kind: capture
    code: |
      __global__ void bump(int* x, int by) { x[threadIdx.x] += by; }
      cudaError_t advance(cudaStream_t stream, int* x, int* seen, int by) {
        bump<<<1, 32, 0, stream>>>(x, by);
        return cudaMemcpyAsync(seen, x, 32 * sizeof(int), cudaMemcpyDeviceToDevice, stream);
      }
graphs:
  climb:
    - while: seen[0] < 10 * by
      do:
        - kernel: advance(x, seen, by)
run:
  - launch: climb
  - set: {by: 7}
  - launch: climb
expect:
  - seen == 73
