description: A fountain throws up new particles in every frame. Their buffers grow, and the graph follows them.
params:
  frames: 20
  births: 500 # in a frame
  dt: 0.01
  gravity: 9.81
buffers:
  height: {shape: 0}
  speed: {shape: 0}
graphs:
  fly:
    - compute: height += speed * dt - gravity * dt ** 2 / 2
    - compute: speed -= gravity * dt
run:
  - {reserve: height, shape: frames * births} # never moves as it grows, unlike speed
  - repeat: frames
    do:
      - {resize: height, shape: size(height) + births}
      - {resize: speed, shape: size(speed) + births, value: 5}
      - launch: fly
  - print: "{size(height)} particles, the highest at {max(height):.3f} m"
expect:
  - size(height) == frames * births
  - value: speed
    equals: 5 - gravity * dt * (frames - arange(frames * births) // births)
    atol: 1e-3
  - {value: speed ** 2 / 2 + gravity * height, equals: 5 ** 2 / 2, atol: 1e-2}
