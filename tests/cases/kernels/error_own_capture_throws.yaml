# needs: gpu
# exit: 3
# says: 'refused'
# says: no plan for this size
buffers:
  x: {shape: 4}
kernels:
  transform:
    kind: capture
    code: |
      #include <stdexcept>
      void transform(cudaStream_t, float*) { throw std::runtime_error("no plan for this size"); }
nodes:
  - name: refused
    kernel: transform(x)
