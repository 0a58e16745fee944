# exit: 2
# line: 12
# says: place: host
buffers:
  x: {shape: 32}
kernels:
  k:
    kind: host
    code: |
      void k(float*) {}
nodes:
  - kernel: k(x)
