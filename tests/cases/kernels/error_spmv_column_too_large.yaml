# exit: 3
# says: 'product'
# says: column index
buffers:
  offsets: {type: i32, shape: 4, init: [0, 2, 2, 4]}
  columns: {type: i32, shape: 4, init: [2, 0, 2000000000, 1]}
  values: {shape: 4, init: [1, 2, 3, 4]}
  x: {shape: 3, init: [1, 10, 100]}
  y: {like: x, init: nan}
nodes:
  - name: product
    kernel: spmv(offsets, columns, values, x, y)
