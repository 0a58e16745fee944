description: >
  Solves apply(x) = b, starting from x, until the residual's norm is at most `tolerance` times that of b.
  `apply` and `precondition` are functions of an array, or graphs that take (x, out). Run by itself, it tests them.
functions:
  krylov_identity(r): r
  krylov_inner(a, b): sum(conj(a) * b)
  krylov_square(a): sum((conj(a) * a).real)
  # If b is zero, the first residual sets the scale.
  krylov_goal(b, r, tolerance): |
    scale = krylov_square(b)
    return tolerance ** 2 * where(scale > 0, scale, krylov_square(r))
graphs:
  # Conjugate gradients, for a symmetric or Hermitian positive definite operator.
  cg(apply, b, x, tolerance=1e-10, precondition=krylov_identity, most=100000):
    buffers:
      r: {like: x}
      z: {like: x}
      p: {like: x}
      q: {like: x}
      rr: {like: krylov_square(x)}
      rz: {like: rr}
      goal: {like: rr * finfo(x.dtype).eps}  # x must hold floats
    nodes:
      - call: apply(x, q)
      - compute: |
          r = b - q
          rr = krylov_square(r)
          goal = krylov_goal(b, r, tolerance)
      - call: precondition(r, p)
      - compute: rz = sum((conj(r) * p).real)
      - while: rr > goal
        max: most
        do:
          - call: apply(p, q)
          - compute: |
              step = rz / sum((conj(p) * q).real)
              x += step * p
              r -= step * q
              rr = krylov_square(r)
          - call: precondition(r, z)
          - compute: |
              next = sum((conj(r) * z).real)
              p = z + next / rz * p
              rz = next
      - assert: isfinite(rr)
        message: cg broke down; it needs finite values and a positive definite operator

  # The stabilised biconjugate gradient method, for any operator.
  bicgstab(apply, b, x, tolerance=1e-10, precondition=krylov_identity, most=100000):
    buffers:
      r: {like: x}
      shadow: {like: x}
      p: {like: x}
      v: {like: x}
      t: {like: x}
      z: {like: x}
      rho: {like: x, shape: []}
      alpha: {like: rho}
      rr: {like: krylov_square(x)}
      goal: {like: rr * finfo(x.dtype).eps}  # x must hold floats
    nodes:
      - call: apply(x, v)
      - compute: |
          r = b - v
          shadow = r
          p = r
          rr = krylov_square(r)
          rho = rr
          goal = krylov_goal(b, r, tolerance)
      - while: rr > goal
        max: most
        do:
          - call: precondition(p, z)
          - call: apply(z, v)
          - compute: |
              alpha = rho / krylov_inner(shadow, v)
              x += alpha * z
              r -= alpha * v
          - call: precondition(r, z)
          - call: apply(z, t)
          - compute: |
              tt = krylov_square(t)
              omega = where(tt > 0, krylov_inner(t, r) / tt, 0)
              x += omega * z
              r -= omega * t
              rr = krylov_square(r)
              next = krylov_inner(shadow, r)
              p = r + next / rho * alpha / omega * (p - omega * v)
              rho = next
      - assert: isfinite(rr)
        message: bicgstab broke down; it needs finite values and an operator that is not singular

  # The rest is the test: a rod whose stiffness varies, and a flow along it.
  krylov_test_rod(u, out):
    - compute: out = (2 + stiffness) * u - pad(u, 1)[:-2] - pad(u, 1)[2:]
  krylov_test_flow(u, out):
    - call: krylov_test_rod(u, out)
    - compute: out += 0.5 * (u - pad(u, 1)[:-2])
  krylov_test_wave(u, out):
    - call: krylov_test_rod(u, out)
    - compute: out += 1j * u
  krylov_test_jacobi(r, out):
    - compute: out = r / (2 + stiffness)
buffers:
  stiffness: {type: f64, shape: 40, init: 20 * uniform(1) ** 4}
  truth: {like: stiffness, init: normal(2)}
  b: {like: truth}
  x: {like: truth, shape: [4, 40]}
  wave: {like: truth, type: c128, init: truth * exp(1j * arange(40))}
  source: {like: wave}
  found: {like: wave}
  at_rest: {like: truth, init: 1}
nodes:
  - call: krylov_test_rod(truth, b)
  - call: cg(krylov_test_rod, b, x[0])
  - call: cg(krylov_test_rod, b, x[1], precondition=krylov_test_jacobi)
  - call: cg(krylov_test_rod, 0, at_rest)
  - call: krylov_test_flow(truth, b)
  - call: bicgstab(krylov_test_flow, b, x[2])
  - call: bicgstab(krylov_test_flow, b, x[3], precondition=krylov_test_jacobi)
  - call: krylov_test_wave(wave, source)
  - call: bicgstab(krylov_test_wave, source, found)
expect:
  - {value: x, equals: truth, atol: 1e-7}
  - {value: at_rest, equals: 0, atol: 1e-7}
  - abs(found - wave) < 1e-7
