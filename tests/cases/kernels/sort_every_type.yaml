params: {n: 10007}
buffers:
  mixed: {type: i32, shape: n, init: arange(n) * 7919 % n // 100}
  rising: {like: mixed, init: arange(n) // 100}
  as_bool: {type: bool, shape: n}
  as_i8: {type: i8, shape: n}
  as_u8: {type: u8, shape: n}
  as_i16: {type: i16, shape: n}
  as_u16: {type: u16, shape: n}
  as_i32: {type: i32, shape: n}
  as_u32: {type: u32, shape: n}
  as_i64: {type: i64, shape: n}
  as_u64: {type: u64, shape: n}
  as_f16: {type: f16, shape: n}
  as_bf16: {type: bf16, shape: n}
  as_f32: {type: f32, shape: n}
  as_f64: {type: f64, shape: n}
nodes:
  - kernel: sort(bool(mixed), as_bool)
  - kernel: sort(i8(mixed), as_i8)
  - kernel: sort(u8(mixed), as_u8)
  - kernel: sort(i16(mixed), as_i16)
  - kernel: sort(u16(mixed), as_u16)
  - kernel: sort(i32(mixed), as_i32)
  - kernel: sort(u32(mixed), as_u32)
  - kernel: sort(i64(mixed), as_i64)
  - kernel: sort(u64(mixed), as_u64)
  - kernel: sort(f16(mixed), as_f16)
  - kernel: sort(bf16(mixed), as_bf16)
  - kernel: sort(f32(mixed), as_f32)
  - kernel: sort(f64(mixed), as_f64)
expect:
  - as_bool == bool(rising)
  - as_i8 == i8(rising)
  - as_u8 == u8(rising)
  - as_i16 == i16(rising)
  - as_u16 == u16(rising)
  - as_i32 == i32(rising)
  - as_u32 == u32(rising)
  - as_i64 == i64(rising)
  - as_u64 == u64(rising)
  - as_f16 == f16(rising)
  - as_bf16 == bf16(rising)
  - as_f32 == f32(rising)
  - as_f64 == f64(rising)
