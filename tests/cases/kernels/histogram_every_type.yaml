buffers:
  x: {type: i32, shape: 9, init: [0, 1, 2, 2, 5, 7, 8, 8, 9]}
  as_i8: {type: i8, shape: 4, init: 9}
  as_u8: {type: u8, shape: 4, init: 9}
  as_i16: {type: i16, shape: 4, init: 9}
  as_u16: {type: u16, shape: 4, init: 9}
  as_i32: {type: i32, shape: 4, init: 9}
  as_u32: {type: u32, shape: 4, init: 9}
  as_i64: {type: i64, shape: 4, init: 9}
  as_u64: {type: u64, shape: 4, init: 9}
  as_f16: {type: f16, shape: 4, init: 9}
  as_bf16: {type: bf16, shape: 4, init: 9}
  as_f32: {type: f32, shape: 4, init: 9}
  as_f64: {type: f64, shape: 4, init: 9}
nodes:
  - kernel: histogram(i8(x), 0, 8, as_i8)
  - kernel: histogram(u8(x), 0, 8, as_u8)
  - kernel: histogram(i16(x), 0, 8, as_i16)
  - kernel: histogram(u16(x), 0, 8, as_u16)
  - kernel: histogram(i32(x), 0, 8, as_i32)
  - kernel: histogram(u32(x), 0, 8, as_u32)
  - kernel: histogram(i64(x), 0, 8, as_i64)
  - kernel: histogram(u64(x), 0, 8, as_u64)
  - kernel: histogram(f16(x), 0, 8, as_f16)
  - kernel: histogram(bf16(x), 0, 8, as_bf16)
  - kernel: histogram(f32(x), 0, 8, as_f32)
  - kernel: histogram(f64(x), 0, 8, as_f64)
expect:
  - {value: as_i8, equals: [2, 2, 1, 3]}
  - {value: as_u8, equals: [2, 2, 1, 3]}
  - {value: as_i16, equals: [2, 2, 1, 3]}
  - {value: as_u16, equals: [2, 2, 1, 3]}
  - {value: as_i32, equals: [2, 2, 1, 3]}
  - {value: as_u32, equals: [2, 2, 1, 3]}
  - {value: as_i64, equals: [2, 2, 1, 3]}
  - {value: as_u64, equals: [2, 2, 1, 3]}
  - {value: as_f16, equals: [2, 2, 1, 3]}
  - {value: as_bf16, equals: [2, 2, 1, 3]}
  - {value: as_f32, equals: [2, 2, 1, 3]}
  - {value: as_f64, equals: [2, 2, 1, 3]}
