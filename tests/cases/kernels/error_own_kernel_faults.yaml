# needs: gpu
# exit: 3
# says: faulted
# says: CUDA_LAUNCH_BLOCKING
kernels:
  store:
    code: "__global__ void store(int* x) { *x = 1; }"
nodes:
  - {kernel: store(null), grid: 1, block: 1}
