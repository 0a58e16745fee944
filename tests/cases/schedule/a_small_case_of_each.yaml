# One small kernel of each schedule, which is what compute-sanitizer is run on. Each result is known exactly.
buffers:
  line: {shape: 1001, init: 1}
  keys: {type: i32, shape: 3000000, init: arange(3000000) % 100}
  counts: {type: i32, shape: 100}
  totals: {type: i64, shape: 100}
  narrow: {shape: [5001, 41], init: 1}
  wide: {shape: [9, 3001], init: 1}
  long: {shape: [3, 40001], init: 1}
  square: {shape: [301, 303], init: 1}
  turned: {shape: [303, 301]}
  bytes: {type: u8, shape: [516, 524], init: 1}
  turned_bytes: {type: u8, shape: [524, 516]}
  columns: {shape: 303}
  tall: {type: f64, shape: [140000, 35], init: 1}
  of_tall: {type: f64, shape: 35}
  broad: {type: f64, shape: [270, 20001], init: 1}
  of_broad: {type: f64, shape: 20001}
  ring: {shape: 100001, init: 1}
  plate: {shape: [401, 403], init: 1}
  sheet: {shape: [3000, 4000], init: 1}
  cube: {shape: [101, 103, 105], init: 1}
  history: {shape: [80, 5001], init: 1}
  rows: {shape: [5001, 80], init: 1}
  few: {shape: 101, init: 1}
  passes: {type: i32}
graphs:
  flat: [compute: line += 1]
  private_counts: [compute: "counts[keys] += 1"]
  private_totals: [compute: "totals[keys] += i64(keys - 50) * (2 ** 31 - 1)"]
  rows_in_a_warp: [compute: "narrow += sum(narrow, axis=1)[:, None]"]
  rows_in_a_block: [compute: "wide += sum(wide, axis=1)[:, None]"]
  rows_in_a_cluster: [compute: "long += sum(long + max(long, axis=1)[:, None], axis=1)[:, None]"]
  down_columns: [compute: "columns = sum(square, axis=0)"]
  both_ways: [compute: "of_tall = sum(tall, axis=1) @ tall"]
  both_ways_in_a_cluster: [compute: "of_broad = sum(broad, axis=1) @ broad"]
  tiled: [compute: turned = square.T]
  tiled_in_words: [compute: turned_bytes = bytes.T]
  sweep_of_a_line: [{repeat: 8, do: [compute: "ring = roll(ring, 1) + roll(ring, -1)"]}]
  sweep_of_tiles: [{repeat: 8, do: [compute: "plate = roll(plate, 1, 0) + roll(plate, -1, 1)"]}]
  sweep_that_walks: [{repeat: 8, do: [compute: "sheet = roll(sheet, 1, 0) + roll(sheet, -1, 0) + roll(sheet, 1, 1) - roll(sheet, -1, 1)"]}]
  sweep_of_a_volume: [{repeat: 4, do: [compute: "cube = roll(cube, 1, 0) + roll(cube, -1, 1) + roll(cube, 1, 2)"]}]
  march: [{repeat: "range(1, 80)", as: k, do: [compute: "history[k] += history[k - 1]"]}]
  march_along_rows: [{repeat: "range(1, 80)", as: k, do: [compute: "rows[:, k] += rows[:, k - 1]"]}]
  resident: [{repeat: 20, do: [compute: "few = roll(few, 1) + sum(few) / sum(few)"]}]
  resident_while: [{while: passes < 5, do: [compute: "few = roll(few, 1) + 1; passes += 1"]}]
run:
  - launch: flat
  - launch: private_counts
  - launch: private_totals
  - launch: rows_in_a_warp
  - launch: rows_in_a_block
  - launch: rows_in_a_cluster
  - launch: down_columns
  - launch: both_ways
  - launch: both_ways_in_a_cluster
  - launch: tiled
  - launch: tiled_in_words
  - launch: sweep_of_a_line
  - launch: sweep_of_tiles
  - launch: sweep_that_walks
  - launch: sweep_of_a_volume
  - launch: march
  - launch: march_along_rows
  - launch: resident
  - launch: resident_while
expect:
  - line == 2
  - counts == 30000
  - totals == (arange(100) - 50) * (2 ** 31 - 1) * 30000
  - narrow == 42
  - wide == 3002
  - long == 80003
  - columns == 301
  - of_tall == 35 * 140000
  - of_broad == 20001 * 270
  - turned == 1
  - turned_bytes == 1
  - ring == 256
  - plate == 256
  - sheet == 256
  - cube == 81
  - history == arange(1, 81)[:, None]
  - rows == arange(1, 81)
  - few == 26
