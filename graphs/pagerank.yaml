description: PageRank of a random web, by sparse products in a loop that the device ends.
params:
  pages: 20000
  links: 8 * pages
  damping: 0.85
buffers:
  source: {type: i32, shape: links, init: uniform(1) * pages}
  target: {like: source, init: uniform(2) ** 3 * pages}  # early pages are popular
  links_out: {type: i32, shape: pages}
  links_in: {like: links_out}
  offsets: {type: i32, shape: pages + 1}
  share: {type: f64, shape: links}
  rank: {type: f64, shape: pages, init: 1 / pages}
  inflow: {like: rank}
  change: {type: f64}
  passes: {type: i32}
  scattered: {like: rank}
nodes:
  - group: build_matrix
    do:
      - kernel: sort_pairs(target, source, target, source)
      - kernel: histogram(source + 0.5, 0, pages, links_out)
      - kernel: histogram(target + 0.5, 0, pages, links_in)
      - kernel: scan(links_in, offsets[1:])
      - compute: share = 1 / links_out[source]
  - until: change < 1e-10
    max: 200
    do:
      - kernel: spmv(offsets, source, share, rank, inflow)
      - compute: |
          # Readers who jump, or who reach a page with no links, land anywhere.
          next = damping * inflow + (1 - damping * sum(inflow)) / pages
          change = sum(abs(next - rank))
          rank = next
          passes += 1
  - print: "page {argmax(rank)} leads with {max(rank):.5f} after {passes} passes"
  - compute: scattered[target] += share * rank[source]
expect:
  - {value: sum(rank), equals: 1, atol: 1e-9}
  - {value: rank, equals: damping * scattered + (1 - damping * sum(scattered)) / pages, atol: 1e-9}
  - argmax(rank) == 0
