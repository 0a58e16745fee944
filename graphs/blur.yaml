# needs: gpu
description: Blurs a grey PNG with a tiled CUDA kernel, and checks it against formulas. Try --load image=YOURS.png.
params:
  radius: 3
  sigma: 1.5
  tile: 16
buffers:
  image: {load: rings.png}
  bell: {shape: 2 * radius + 1, init: exp(-((arange(2 * radius + 1) - radius) / sigma) ** 2 / 2)}
  weights: {like: bell, init: bell / sum(bell)}
  blurred: {like: image, type: f32}
  picture: {like: image, save: blurred.png}
  reference: {like: blurred}
kernels:
  blur:
    source: blur.cu
    entry: blur<unsigned char>
    defines: {RADIUS: radius, TILE: tile}
nodes:
  - kernel: blur(blurred, image, shape(image, 1), shape(image, 0))
    threads: ["shape(image, 1)", "shape(image, 0)"]
    block: [tile, tile]
    symbols: {taps: weights}
  - compute: picture = round(blurred)
  - name: the_same_in_formulas
    compute: |
      reach = arange(size(weights)) - radius
      rows = clip(arange(shape(image, 0))[:, None] + reach, 0, shape(image, 0) - 1)
      columns = clip(arange(shape(image, 1))[:, None] + reach, 0, shape(image, 1) - 1)
      down = sum(image[rows] * weights[:, None], axis=1)
      reference = transpose(sum(transpose(down)[columns] * weights[:, None], axis=1))
expect:
  - {value: blurred, equals: reference, atol: 1e-3}
