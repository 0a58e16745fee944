# needs: gpu
# edges: source>gather gather>overwrite
buffers:
  quads: {shape: 8}
  out: {type: f64, shape: 9}
kernels:
  gather:
    code: |
      #include <cuda_fp16.h>
      enum class Side { Left, Right };
      struct Inner { char tag; double weight; };
      struct Job { bool on; const float4* quads; Inner inner; short pair[2]; double* out; };
      __global__ void gather(Job job, int3 size, const int* absent, __half half, Side side, unsigned long long big) {
        double* out = job.out;
        out[0] = job.on;
        out[1] = job.quads->w;
        out[2] = job.inner.tag * job.inner.weight;
        out[3] = job.pair[0] - job.pair[1];
        out[4] = 100 * size.x + 10 * size.y + size.z;
        out[5] = absent == nullptr;
        out[6] = __half2float(half);
        out[7] = side == Side::Right;
        out[8] = big >> 40;
      }
nodes:
  - {name: source, compute: quads = arange(8)}
  - name: gather
    kernel: gather([true, quads[4:], [3, 0.5], [7, -2], out], [1, 2, 3], null, 0.25, 1, 5 * 2 ** 40)
    grid: 1
    block: 1
  - {name: overwrite, fill: quads, value: 0}
expect:
  - {value: out, equals: [1, 7, 1.5, 9, 123, 1, 0.25, 1, 5]}
