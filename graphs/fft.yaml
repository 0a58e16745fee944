# needs: gpu
description: Filters the higher of two tones out of a signal, with cuFFT captured into the graph.
params:
  n: 4096
  low: 5
  high: 300
  cutoff: 100
buffers:
  phase: {type: f64, shape: n, init: 2 * pi * arange(n) / n}
  signal: {shape: [n, 2]}  # real and imaginary parts
  amplitude: {shape: n}
kernels:
  fft: {kind: capture, source: fft.cu, link: [cufft]}
nodes:
  - compute: signal[:, 0] = sin(low * phase) + 0.5 * cos(high * phase)
  - kernel: fft(signal, n, false)
  - compute: amplitude = 2 * sqrt(sum(signal ** 2, axis=1)) / n
  - fill: signal[cutoff:n + 1 - cutoff]
    value: 0
  - kernel: fft(signal, n, true)
  - kernel: scale(1 / n, signal)
  - print: "amplitudes {amplitude[low]:.3f} and {amplitude[high]:.3f}"
expect:
  - {value: "amplitude[low]", equals: 1, atol: 1e-4}
  - {value: "amplitude[high]", equals: 0.5, atol: 1e-4}
  - {value: "signal[:, 0]", equals: sin(low * phase), atol: 1e-4}
  - {value: "signal[:, 1]", equals: 0, atol: 1e-4}
