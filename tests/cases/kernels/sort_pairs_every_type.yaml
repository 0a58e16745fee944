buffers:
  keys: {type: i32, shape: 6, init: [3, -1, 3, 0, -7, -1]}
  keys_i8: {type: i8, shape: 6}
  order_i8: {type: i8, shape: 6}
  keys_u8: {type: u8, shape: 6}
  order_u8: {type: u8, shape: 6}
  keys_i16: {type: i16, shape: 6}
  order_i16: {type: i16, shape: 6}
  keys_u16: {type: u16, shape: 6}
  order_u16: {type: u16, shape: 6}
  keys_i32: {type: i32, shape: 6}
  order_i32: {type: i32, shape: 6}
  keys_u32: {type: u32, shape: 6}
  order_u32: {type: u32, shape: 6}
  keys_i64: {type: i64, shape: 6}
  order_i64: {type: i64, shape: 6}
  keys_u64: {type: u64, shape: 6}
  order_u64: {type: u64, shape: 6}
  keys_f16: {type: f16, shape: 6}
  order_f16: {type: f16, shape: 6}
  keys_bf16: {type: bf16, shape: 6}
  order_bf16: {type: bf16, shape: 6}
  keys_f32: {type: f32, shape: 6}
  order_f32: {type: f32, shape: 6}
  keys_f64: {type: f64, shape: 6}
  order_f64: {type: f64, shape: 6}
nodes:
  - kernel: sort_pairs(i8(keys), arange(6), keys_i8, order_i8)
  - kernel: sort_pairs(u8(keys), arange(6), keys_u8, order_u8)
  - kernel: sort_pairs(i16(keys), arange(6), keys_i16, order_i16)
  - kernel: sort_pairs(u16(keys), arange(6), keys_u16, order_u16)
  - kernel: sort_pairs(i32(keys), arange(6), keys_i32, order_i32)
  - kernel: sort_pairs(u32(keys), arange(6), keys_u32, order_u32)
  - kernel: sort_pairs(i64(keys), arange(6), keys_i64, order_i64)
  - kernel: sort_pairs(u64(keys), arange(6), keys_u64, order_u64)
  - kernel: sort_pairs(f16(keys), arange(6), keys_f16, order_f16)
  - kernel: sort_pairs(bf16(keys), arange(6), keys_bf16, order_bf16)
  - kernel: sort_pairs(f32(keys), arange(6), keys_f32, order_f32)
  - kernel: sort_pairs(f64(keys), arange(6), keys_f64, order_f64)
expect:
  - keys_i8 == i8(keys[i32(order_i8)])
  - keys_u8 == u8(keys[i32(order_u8)])
  - keys_i16 == i16(keys[i32(order_i16)])
  - keys_u16 == u16(keys[i32(order_u16)])
  - keys_i32 == i32(keys[i32(order_i32)])
  - keys_u32 == u32(keys[i32(order_u32)])
  - keys_i64 == i64(keys[i32(order_i64)])
  - keys_u64 == u64(keys[i32(order_u64)])
  - keys_f16 == f16(keys[i32(order_f16)])
  - keys_bf16 == bf16(keys[i32(order_bf16)])
  - keys_f32 == f32(keys[i32(order_f32)])
  - keys_f64 == f64(keys[i32(order_f64)])
  - {value: order_i8, equals: [4, 1, 5, 3, 0, 2]}
  - {value: order_u8, equals: [3, 0, 2, 4, 1, 5]}
  - {value: order_i16, equals: [4, 1, 5, 3, 0, 2]}
  - {value: order_u16, equals: [3, 0, 2, 4, 1, 5]}
  - {value: order_i32, equals: [4, 1, 5, 3, 0, 2]}
  - {value: order_u32, equals: [3, 0, 2, 4, 1, 5]}
  - {value: order_i64, equals: [4, 1, 5, 3, 0, 2]}
  - {value: order_u64, equals: [3, 0, 2, 4, 1, 5]}
  - {value: order_f16, equals: [4, 1, 5, 3, 0, 2]}
  - {value: order_bf16, equals: [4, 1, 5, 3, 0, 2]}
  - {value: order_f32, equals: [4, 1, 5, 3, 0, 2]}
  - {value: order_f64, equals: [4, 1, 5, 3, 0, 2]}
