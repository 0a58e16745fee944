buffers:
  a: {shape: [2, 3], init: [[1, 2, 3], [4, 5, 6]]}
  b: {shape: [3, 4], init: [[1, 0, 2, 1], [0, 1, 1, 3], [2, 2, 0, 1]]}
  ab: {shape: [2, 4], init: [[7, 8, 4, 10], [16, 17, 13, 25]]}
  as_i8: {type: i8, shape: [2, 4], init: 1}
  as_u8: {type: u8, shape: [2, 4], init: 1}
  as_i16: {type: i16, shape: [2, 4], init: 1}
  as_u16: {type: u16, shape: [2, 4], init: 1}
  as_i32: {type: i32, shape: [2, 4], init: 1}
  as_u32: {type: u32, shape: [2, 4], init: 1}
  as_i64: {type: i64, shape: [2, 4], init: 1}
  as_u64: {type: u64, shape: [2, 4], init: 1}
  as_f16: {type: f16, shape: [2, 4], init: 1}
  as_bf16: {type: bf16, shape: [2, 4], init: 1}
  as_f32: {type: f32, shape: [2, 4], init: 1}
  as_f64: {type: f64, shape: [2, 4], init: 1}
nodes:
  - kernel: gemm(i8(a), i8(b), as_i8, 2, 3)
  - kernel: gemm(u8(a), u8(b), as_u8, 2, 3)
  - kernel: gemm(i16(a), i16(b), as_i16, 2, 3)
  - kernel: gemm(u16(a), u16(b), as_u16, 2, 3)
  - kernel: gemm(i32(a), i32(b), as_i32, 2, 3)
  - kernel: gemm(u32(a), u32(b), as_u32, 2, 3)
  - kernel: gemm(i64(a), i64(b), as_i64, 2, 3)
  - kernel: gemm(u64(a), u64(b), as_u64, 2, 3)
  - kernel: gemm(f16(a), f16(b), as_f16, 2, 3)
  - kernel: gemm(bf16(a), bf16(b), as_bf16, 2, 3)
  - kernel: gemm(f32(a), f32(b), as_f32, 2, 3)
  - kernel: gemm(f64(a), f64(b), as_f64, 2, 3)
expect:
  - as_i8 == 2 * ab + 3
  - as_u8 == 2 * ab + 3
  - as_i16 == 2 * ab + 3
  - as_u16 == 2 * ab + 3
  - as_i32 == 2 * ab + 3
  - as_u32 == 2 * ab + 3
  - as_i64 == 2 * ab + 3
  - as_u64 == 2 * ab + 3
  - as_f16 == 2 * ab + 3
  - as_bf16 == 2 * ab + 3
  - as_f32 == 2 * ab + 3
  - as_f64 == 2 * ab + 3
