buffers:
  s: {shape: [3, 3], init: [[1, 2, 3], [4, 9, 6], [7, 8, 5]]}
  i: {type: i32, shape: 3, init: [2, 0, 1]}
  peak: {}
  picked: {shape: 3}
  corners: {shape: [2, 2]}
  rows: {shape: [2, 3]}
nodes:
  - compute: |
      at = np.unravel_index(s.argmax(), s.shape)
      peak = s[at]
      s[at] = 0
      picked = s[(i, i[::-1])]
      corners = s[np.ix_([0, 2], [0, -1])]
      s[np.diag_indices_from(s)] += 10
      pair = (i * 0, i * 0)
      np.add.at(s, pair, 100)
      listed = [i] + [i]
      rows = s[listed][:, 0] + 0 * s[split(tile(i, 2), 2)][:, 0]
expect:
  - peak == 9
  - picked == [8, 1, 6]
  - corners == [[1, 3], [7, 5]]
  - s == [[311, 2, 3], [4, 10, 6], [7, 8, 15]]
  - rows == [7, 8, 15]
