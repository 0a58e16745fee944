description: >
  Sends data through the GPU a chunk at a time. The chunks share no elements, so they get no edges
  between them, and one is uploaded while another is worked on and a third comes back.
params:
  chunks: 3
  n: 2 ** 18
buffers:
  input:
    shape: [chunks, n]
    place: host
    init: uniform(1)
  output: {like: input, place: host}
  work: {like: input, place: device, temp: true}
nodes:
  - repeat: chunks
    as: i
    do:
      - name: upload
        copy: input[i]
        to: work[i]
      - name: transform
        compute: work[i] = sqrt(work[i]) + 1
      - name: download
        copy: work[i]
        to: output[i]
expect:
  - {value: output, equals: sqrt(input) + 1, rtol: 1e-6}
