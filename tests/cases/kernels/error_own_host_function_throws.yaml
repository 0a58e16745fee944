# exit: 3
# says: 'picky'
# says: too small
# edges: picky>after
buffers:
  h: {shape: 4, place: host}
kernels:
  inspect:
    kind: host
    code: |
      #include <stdexcept>
      void inspect(const float* x) { if (x[0] < 1) throw std::runtime_error("too small"); }
nodes:
  - name: picky
    kernel: inspect(h)
  - {name: after, print: unreachable}
