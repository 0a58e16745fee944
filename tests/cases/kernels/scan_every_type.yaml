buffers:
  x: {type: i32, shape: 15, init: arange(15) + 1}
  as_bool: {type: bool, shape: 15}
  as_i8: {type: i8, shape: 15}
  as_u8: {type: u8, shape: 15}
  as_i16: {type: i16, shape: 15}
  as_u16: {type: u16, shape: 15}
  as_i32: {type: i32, shape: 15}
  as_u32: {type: u32, shape: 15}
  as_i64: {type: i64, shape: 15}
  as_u64: {type: u64, shape: 15}
  as_f16: {type: f16, shape: 15}
  as_bf16: {type: bf16, shape: 15}
  as_f32: {type: f32, shape: 15}
  as_f64: {type: f64, shape: 15}
nodes:
  - kernel: scan(bool(x), as_bool)
  - kernel: scan(i8(x), as_i8)
  - kernel: scan(u8(x), as_u8)
  - kernel: scan(i16(x), as_i16)
  - kernel: scan(u16(x), as_u16)
  - kernel: scan(i32(x), as_i32)
  - kernel: scan(u32(x), as_u32)
  - kernel: scan(i64(x), as_i64)
  - kernel: scan(u64(x), as_u64)
  - kernel: scan(f16(x), as_f16)
  - kernel: scan(bf16(x), as_bf16)
  - kernel: scan(f32(x), as_f32)
  - kernel: scan(f64(x), as_f64)
expect:
  - as_bool == bool(x * (x + 1) // 2)
  - as_i8 == i8(x * (x + 1) // 2)
  - as_u8 == u8(x * (x + 1) // 2)
  - as_i16 == i16(x * (x + 1) // 2)
  - as_u16 == u16(x * (x + 1) // 2)
  - as_i32 == i32(x * (x + 1) // 2)
  - as_u32 == u32(x * (x + 1) // 2)
  - as_i64 == i64(x * (x + 1) // 2)
  - as_u64 == u64(x * (x + 1) // 2)
  - as_f16 == f16(x * (x + 1) // 2)
  - as_bf16 == bf16(x * (x + 1) // 2)
  - as_f32 == f32(x * (x + 1) // 2)
  - as_f64 == f64(x * (x + 1) // 2)
