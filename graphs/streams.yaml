description: >
  A producer and a consumer on two streams. The events say when the mailbox is full and when it is
  free again, so that the next batch is made while the last is still being added up.
params:
  n: 1e5
  batches: 8
buffers:
  made: {type: i64}
  batch: {type: i64, shape: n}
  mailbox: {like: batch}
  taken: {like: batch}
  total: {type: i64}
graphs:
  produce:
    - compute: batch = made * n + arange(n)
    - compute: made += 1
    - {wait: free, buffers: mailbox}
    - {copy: batch, to: mailbox}
    - {record: full, buffers: mailbox}
  consume:
    - {wait: full, buffers: mailbox}
    - {copy: mailbox, to: taken}
    - {record: free, buffers: mailbox}
    - compute: total += sum(taken)
run:
  - repeat: batches
    do:
      - {launch: produce, stream: producer}
      - {launch: consume, stream: consumer}
  - print: "the numbers below {batches * n} add up to {total}"
expect:
  - total == batches * n * (batches * n - 1) // 2
