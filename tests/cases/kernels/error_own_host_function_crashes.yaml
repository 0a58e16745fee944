# exit: 3
# says: 'careless'
# says: crashed
kernels:
  poke:
    kind: host
    code: void poke(volatile float* x) { *x = 1; }
nodes:
  - {name: careless, kernel: poke(null)}
