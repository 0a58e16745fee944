# TF32 would drop the 2 ** -16.
params: {m: 520, k: 512, n: 392}
buffers:
  a: {shape: [m, k], init: "(arange(m)[:, None] % k == arange(k)) * (1 + 2.0 ** -16)"}
  b: {shape: [k, n], init: "(arange(k)[:, None] + 3 * arange(n)) % 64"}
  c: {shape: [m, n], init: nan}
  half: {like: c, type: f16, init: nan}
  brain: {like: c, type: bf16, init: nan}
nodes:
  - kernel: gemm(a, b, c)
  - kernel: gemm(f16(a), f16(b), half)
  - kernel: gemm(bf16(a), bf16(b), brain)
expect:
  - c == b[arange(m) % k] * (1 + 2.0 ** -16)
  - half == b[arange(m) % k]
  - brain == half
