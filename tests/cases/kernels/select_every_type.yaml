params: {n: 9000}
buffers:
  x: {type: i32, shape: n, init: arange(n) % 101}
  count: {type: i32}
  wanted: {like: x, init: "where(arange(n) < n // 3, 3 * arange(n) % 101, 1)"}
  as_bool: {type: bool, shape: n, init: 1}
  as_i8: {type: i8, shape: n, init: 1}
  as_u8: {type: u8, shape: n, init: 1}
  as_i16: {type: i16, shape: n, init: 1}
  as_u16: {type: u16, shape: n, init: 1}
  as_i32: {type: i32, shape: n, init: 1}
  as_u32: {type: u32, shape: n, init: 1}
  as_i64: {type: i64, shape: n, init: 1}
  as_u64: {type: u64, shape: n, init: 1}
  as_f16: {type: f16, shape: n, init: 1}
  as_bf16: {type: bf16, shape: n, init: 1}
  as_f32: {type: f32, shape: n, init: 1}
  as_f64: {type: f64, shape: n, init: 1}
nodes:
  - kernel: select(bool(x), arange(n) % 3 == 0, as_bool, count)
  - kernel: select(i8(x), arange(n) % 3 == 0, as_i8, count)
  - kernel: select(u8(x), arange(n) % 3 == 0, as_u8, count)
  - kernel: select(i16(x), arange(n) % 3 == 0, as_i16, count)
  - kernel: select(u16(x), arange(n) % 3 == 0, as_u16, count)
  - kernel: select(i32(x), arange(n) % 3 == 0, as_i32, count)
  - kernel: select(u32(x), arange(n) % 3 == 0, as_u32, count)
  - kernel: select(i64(x), arange(n) % 3 == 0, as_i64, count)
  - kernel: select(u64(x), arange(n) % 3 == 0, as_u64, count)
  - kernel: select(f16(x), arange(n) % 3 == 0, as_f16, count)
  - kernel: select(bf16(x), arange(n) % 3 == 0, as_bf16, count)
  - kernel: select(f32(x), arange(n) % 3 == 0, as_f32, count)
  - kernel: select(f64(x), arange(n) % 3 == 0, as_f64, count)
expect:
  - as_bool == bool(wanted)
  - as_i8 == i8(wanted)
  - as_u8 == u8(wanted)
  - as_i16 == i16(wanted)
  - as_u16 == u16(wanted)
  - as_i32 == i32(wanted)
  - as_u32 == u32(wanted)
  - as_i64 == i64(wanted)
  - as_u64 == u64(wanted)
  - as_f16 == f16(wanted)
  - as_bf16 == bf16(wanted)
  - as_f32 == f32(wanted)
  - as_f64 == f64(wanted)
  - count == n // 3
