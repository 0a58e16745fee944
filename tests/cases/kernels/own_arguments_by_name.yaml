buffers:
  x: {shape: 3, place: host, init: [1, 2, 3]}
  y: {like: x, place: host}
  z: {like: x, place: host}
kernels:
  line:
    kind: host
    code: |
      void line(float* out, const float* in, float slope, float offset, int n) {
        while (n--) out[n] = slope * in[n] + offset;
      }
nodes:
  - kernel: line(y, x, n=3, offset=1, slope=10)
  - {kernel: line, args: {in: y, out: z, n: 3, offset: 0, slope: 2}}
expect:
  - y == 10 * x + 1
  - z == 2 * y
