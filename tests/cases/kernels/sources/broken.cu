__global__ void broken(float* x) {
  x[0] = 1;
  x[1] = undeclared;
}
