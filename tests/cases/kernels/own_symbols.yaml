# needs: gpu
buffers:
  table: {shape: [3, 2], init: [[1, 10], [2, 20], [3, 30]]}
  bias: {type: i32, init: 100}
  gain: {type: f64, init: 2}
  out: {shape: [2, 3]}
kernels:
  weigh:
    code: |
      static __constant__ float taps[3];
      namespace tuning { __constant__ double gain; static __device__ int bias; }
      __global__ void weigh(float* out) { out[threadIdx.x] = tuning::gain * taps[threadIdx.x] + tuning::bias; }
nodes:
  - kernel: weigh(out[0])
    grid: 1
    block: 3
    symbols: {taps: "table[:, 0]", "tuning::gain": gain, "tuning::bias": bias}
  - kernel: weigh(out[1])
    grid: 1
    block: 3
    symbols: {taps: "table[:, 1]"}
expect:
  - out == 2 * transpose(table) + 100
