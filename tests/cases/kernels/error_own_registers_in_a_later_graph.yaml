# needs: gpu
# exit: 2
# line: 20
# says: registers a thread
buffers:
  x: {shape: 200 * 1024}
kernels:
  hoard:
    code: |
      __global__ void hoard(volatile float* x) {
        float held[200];
        #pragma unroll
        for (int k = 0; k < 200; ++k) held[k] = x[1024 * k + threadIdx.x];
        #pragma unroll
        for (int k = 0; k < 200; ++k) x[1024 * k + threadIdx.x] = held[199 - k];
      }
graphs:
  # Were it launched, it would end the run with status 3.
  first: [{compute: 'x[0] = x[i32(x[1]) + 1000000]'}]
  second: [{kernel: hoard(x), grid: 1, block: 1024}]
run: [launch: first, sync: first, launch: second]
