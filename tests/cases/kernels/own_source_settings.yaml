# needs: gpu
params: {power: 2, offset: 10}
buffers:
  x: {type: i32, shape: 4, init: arange(4)}
x-settings: &settings
  source: sources/scaled.cu
  include: [sources/include]
  defines: {OFFSET: 2 * offset}
  options: ["-DFROM_OPTION={power}", --use_fast_math]
kernels:
  scaled: {<<: *settings, entry: "demo::scaled<int, {power}>"}
  negate: *settings
nodes:
  - {kernel: scaled(x), grid: 1, block: 4}
  - {kernel: negate, args: {x: "x[1:]"}, grid: 1, block: 3}
  - {kernel: negate, args: [x], threads: 0}
expect:
  - {value: x, equals: [22, -31, -40, -49]}
