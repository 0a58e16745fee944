# needs: gpu
# exit: 2
# says: resident at once
kernels:
  idle:
    code: "__global__ void idle() {}"
nodes:
  - {kernel: idle(), grid: 100000, block: 1024, cooperative: true}
