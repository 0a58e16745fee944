"""For each function of the table, how to draw a call of it. A draw that NumPy refuses is thrown away."""

from typing import Any, Callable

import numpy as np

from random_call import ANY, INEXACT, INTEGERS, NUMBERS, REAL, SPECIAL, Draw, Shape

Drawer = Callable[[Draw, str], str]
DRAWERS: dict[str, Drawer] = {}
# NumPy has nothing to compare these with; numpy_rules.py and the cases test them.
UNMATCHED = {"uniform", "normal", "bf16", "bfloat16", "local", "first_row"}


def whole(names: str) -> Callable[[Drawer], Drawer]:
    """The drawer gives the whole formula."""
    def register(drawer: Drawer) -> Drawer:
        DRAWERS.update(dict.fromkeys(names.split(), drawer))
        return drawer
    return register


def calls(names: str, prefix: str = "np.") -> Callable[[Drawer], Drawer]:
    """The drawer gives what stands between the brackets."""
    def register(drawer: Drawer) -> Drawer:
        return whole(names)(lambda g, name: f"{prefix}{name}({drawer(g, name)})")
    return register


def one_array(names: str, kinds: str = ANY, fewest: int = 0, prefix: str = "np.") -> None:
    calls(names, prefix)(lambda g, _: g.array(g.shape(fewest), kinds, SPECIAL))


def with_outer(names: str) -> str:
    return " ".join(f"{name} {name}.outer" for name in names.split())


def two_arrays(names: str, kinds: str, second: str = "") -> None:
    @calls(with_outer(names))
    def _(g: Draw, name: str) -> str:
        shape = g.shape()
        other = g.number() if "f" in (second or kinds) and g.chance(0.2) else ""
        return f"{g.array(shape, kinds, SPECIAL)}, {other or g.array(g.part_of(shape), second or kinds, SPECIAL)}"


def listed(g: Draw, items: list[str]) -> str:
    return str(g.of("[{}]", "({},)").format(", ".join(items)))


one_array("""negative positive abs absolute sign square sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh
    tanh arcsin asin arccos acos arctan atan arcsinh asinh arccosh acosh arctanh atanh isnan isinf isfinite logical_not
    real imag conj conjugate isreal iscomplex rint copy atleast_1d atleast_2d atleast_3d ndim""")
one_array("floor ceil trunc fix fabs cbrt deg2rad radians rad2deg degrees signbit isposinf isneginf", REAL)
one_array("modf frexp spacing", "f")
one_array("reciprocal sinc", INEXACT)
one_array("invert bitwise_not bitwise_invert", "biu")
one_array("bitwise_count", INTEGERS)
one_array("erf erfc", "f", prefix="scipy.special.")
one_array("rsqrt", "f", prefix="")
one_array("len", fewest=1, prefix="")
one_array("flipud", fewest=1)
one_array("fliplr matrix_transpose", fewest=2)
two_arrays("""add subtract multiply equal not_equal less less_equal greater greater_equal logical_and logical_or
    logical_xor minimum maximum fmin fmax""", ANY)
two_arrays("divide true_divide", "iuf")
two_arrays("floor_divide mod remainder fmod divmod copysign hypot arctan2 atan2 heaviside", "iuff")
two_arrays("logaddexp logaddexp2 nextafter", "f")
two_arrays("gcd lcm", INTEGERS)
two_arrays("bitwise_and bitwise_or bitwise_xor", "biu")
two_arrays("left_shift bitwise_left_shift right_shift bitwise_right_shift", INTEGERS, "u")
two_arrays("ldexp", "f", "i")


@calls(with_outer("power pow float_power"))
def _(g: Draw, name: str) -> str:
    shape = g.shape()
    return f"{g.array(shape, NUMBERS)}, {g.of(g.number(), -2, g.array(g.part_of(shape), 'ufc'))}"


@whole("""bool bool_ i8 int8 u8 uint8 i16 int16 u16 uint16 i32 int32 u32 uint32 i64 int64 u64 uint64 f16 float16 f32
    float32 f64 float64 c64 complex64 c128 complex128""")
def _(g: Draw, name: str) -> str:
    return f"{'np.' if hasattr(np, name) else ''}{name}({g.array(kinds='biu' if name[0] == 'u' else ANY)})"


whole("finfo.eps finfo.tiny finfo.smallest_normal finfo.min finfo.max iinfo.min iinfo.max")(
    lambda g, name: "np." + name.replace(".", f"(np.{g.type(INEXACT if name[0] == 'f' else 'i')})."))
calls("int float", "")(lambda g, _: g.array((), REAL))
calls("complex", "")(lambda g, _: f"{g.given(g.numbers.random(()))}, {g.number()}")
whole("astype")(lambda g, _: f"{g.array()}.astype({g.dtype('bifc')})")
whole("T")(lambda g, _: f"{g.array()}.T")
whole("mT")(lambda g, _: f"{g.array(g.shape(2))}.mT")
whole("item")(lambda g, _: f"{g.given(g.numbers.random(g.of((), (1,), (1, 1))))}.item()")
whole("shape")(lambda g, _: str(g.of("np.shape({})", "{}.shape", "{}.shape[::-1]", "({}.shape[1:] + (2,))")
                                .format(g.array(g.shape(1)))))
calls("size")(lambda g, _: g.array(g.shape(2)) + g.some(axis=g.axis(2)))
calls("angle")(lambda g, _: g.array(kinds=INEXACT) + g.some(deg=True))
calls("round around")(lambda g, _: g.array(kinds=NUMBERS) + g.some(decimals=g.between(-1, 2)))
calls("nan_to_num")(lambda g, _: g.array(special=SPECIAL) + g.some(nan=3, posinf=4.5, neginf=-7))
calls("polyval")(lambda g, _: f"{g.array(g.shape(1, 1), INEXACT)}, {g.array(kinds=NUMBERS)}")


@calls("clip")
def _(g: Draw, name: str) -> str:
    shape = g.shape()
    low, high = (g.of(None, g.number(), g.array(g.part_of(shape), "iuf")) for _ in range(2))
    return g.array(shape, "iuf", SPECIAL) + str(g.of(f", {low}, {high}", g.some(min=low, max=high)))


@calls("where select")
def _(g: Draw, name: str) -> str:
    shape = g.shape()
    if name == "where":
        return ", ".join(g.array(g.part_of(shape)) for _ in range(3))
    conditions, choices = ([g.array(g.part_of(shape), kinds) for _ in range(2)] for kinds in ("b", NUMBERS))
    return f"{listed(g, conditions)}, {listed(g, choices)}" + g.some(default=g.number())


@calls("isclose allclose array_equal")
def _(g: Draw, name: str) -> str:
    values = g.values(g.shape(), NUMBERS, SPECIAL)
    near = values if g.chance() else values + g.values(values.shape, "f") * g.of(1e-2, 1e-7)
    tolerances = "" if name == "array_equal" else g.some(rtol=1e-3, atol=5e-3)
    return f"{g.given(values)}, {g.given(near)}{tolerances}" + g.some(equal_nan=True)


def reductions(names: str, kinds: str, keywords: Callable[[Draw, Shape], str], one_axis: bool = False) -> None:
    @whole(names)
    def _(g: Draw, name: str) -> str:
        shape = g.shape(1 if name.endswith(".reduce") else 0)
        array = g.array(shape, kinds, [np.nan] if name.startswith("nan") or g.chance(0.2) else [])
        axis = g.of(None, g.axis(len(shape))) if one_axis and shape else g.axes(len(shape))
        rest = g.of(f"{axis}", f"axis={axis}", "keepdims=False") + keywords(g, shape)
        rest += "" if "keepdims" in rest else g.some(keepdims=True)
        return f"{array}.{name}({rest})" if hasattr(np.ndarray, name) and g.chance() else f"np.{name}({array}, {rest})"


def masked(g: Draw, shape: Shape) -> str:
    return f", where={g.array(g.part_of(shape), 'b')}" if g.chance(0.3) else ""


reductions("sum prod add.reduce multiply.reduce", ANY,
           lambda g, shape: g.some(initial=2, dtype=g.dtype("fc")) + masked(g, shape))
reductions("nansum nanprod nanmean", ANY, lambda g, _: "")
reductions("mean", ANY, lambda g, shape: g.some(dtype=g.dtype("c")) + masked(g, shape))
reductions("var std", ANY, lambda g, shape: g.some(**{g.of("ddof", "correction"): 1}) + masked(g, shape))
reductions("nanvar nanstd", INEXACT, lambda g, _: "")
reductions("min max amin amax minimum.reduce maximum.reduce", REAL,
           lambda g, shape: g.some(initial=1) + masked(g, shape))
reductions("all any logical_and.reduce logical_or.reduce", ANY, masked)
reductions("nanmin nanmax ptp", "iuf", lambda g, _: "")
reductions("count_nonzero", ANY, lambda g, _: "")
reductions("argmin argmax nanargmin nanargmax", REAL, lambda g, _: "", one_axis=True)


@calls("median quantile percentile")
def _(g: Draw, name: str) -> str:
    shape = g.shape(shortest=1)
    top = 100 if name == "percentile" else 1
    points = "" if name == "median" else f", {g.of(0.3 * top, 1.0 * top, [0.0, 0.25 * top, 0.9 * top])}"
    return g.array(shape, "iuf", g.of([], [np.nan])) + points + g.some(axis=g.axes(len(shape)), keepdims=True)


@calls("average")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1, shortest=1)
    axis = g.axis(len(shape))
    weights = g.given(abs(g.values(g.of(shape, (shape[axis],)), "iuf")) + 1)
    return g.array(shape) + g.some(axis=axis, weights=weights, keepdims=True)


@calls("cov corrcoef")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1, 2, shortest=3)
    lost = g.some(bias=True, ddof=2) if name == "cov" else ""
    return g.array(shape, INEXACT) + g.some(y=g.array(shape, "f"), rowvar=False) + lost


@calls("norm vector_norm", "np.linalg.")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1, shortest=1)
    order = g.of(0, 1, -1, 2, -2, 3, "np.inf", "-np.inf", '"fro"', '"nuc"')
    return g.array(shape, "ifc") + g.some(ord=order, axis=g.axes(len(shape)), keepdims=True)


calls("zeros ones")(lambda g, _: f"{g.of(g.shape(), g.extent())}" + g.some(dtype=g.of(g.dtype(), "float", "complex")))
calls("zeros_like ones_like")(lambda g, _: g.array() + g.some(dtype=f"{g.array()}.dtype", shape=g.shape()))
whole("empty")(lambda g, _: f"np.zeros_like(np.empty({g.shape()}, {g.dtype()}))")
whole("empty_like")(lambda g, _: f"np.zeros_like(np.empty_like({g.array()}))")
calls("full")(lambda g, _: f"{g.shape()}, {g.of(g.number(), g.array(()), '2j')}" + g.some(dtype=g.dtype("c")))
calls("full_like")(lambda g, _: f"{g.array(kinds='bifc')}, {g.number()}" + g.some(dtype=g.dtype("ifc")))
calls("indices")(lambda g, _: f"{g.shape(1)}" + g.some(dtype=g.dtype("if"), sparse=True))
calls("ix_")(lambda g, _: ", ".join(g.indices(g.shape(1, 1, 1), -3, 4) for _ in range(g.between(1, 3))))
calls("diag_indices")(lambda g, _: f"{g.extent()}" + g.some(ndim=g.between(1, 4)))
calls("diag_indices_from")(lambda g, _: g.array((g.extent(),) * g.between(2, 3)))
calls("identity")(lambda g, _: f"{g.extent()}" + g.some(dtype=g.dtype()))
calls("eye tri")(lambda g, _: f"{g.extent()}" + g.some(M=g.extent(), k=g.between(-3, 3), dtype=g.dtype()))
calls("tril triu")(lambda g, _: g.array(g.shape(1), special=SPECIAL) + g.some(k=g.between(-4, 4)))
calls("diag diagflat")(lambda g, _: g.array(g.shape(1, 2)) + g.some(k=g.between(-4, 4)))
calls("linalg.diagonal linalg.trace")(lambda g, _: g.array(g.shape(2)) + g.some(offset=g.between(-3, 3)))
calls("fill_diagonal", "")(lambda g, _: f"{g.array(g.shape(2, 2), 'f')}, {g.array(g.shape(0, 1), 'f')}")


@calls("diagonal trace")
def _(g: Draw, name: str) -> str:
    shape = g.shape(2)
    first, second = g.distinct_axes(len(shape), 2)
    offset = g.between(-3, 3)
    return g.array(shape) + str(g.of("", f", {offset}", f", {offset}, axis1={first}, axis2={second}"))


@calls("array asarray ascontiguousarray")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1, 2, shortest=1)
    items = g.of(g.array(shape), g.values(shape, "if").tolist(), listed(g, [g.array(shape), g.array(shape)]))
    return f"{items}" + g.some(dtype=g.dtype("fc")) + (g.some(ndmin=3) if name == "array" else "")


@calls("arange")
def _(g: Draw, name: str) -> str:
    bounds = g.of([7], [4.5], [3.0], [-2, 9], [9, -2, -3], [0, 1, 0.1], [1.5, -2, -0.3], [5, 2])
    return ", ".join(map(str, bounds)) + g.some(dtype=g.dtype("f"))


@calls("linspace logspace geomspace")
def _(g: Draw, name: str) -> str:
    ends = (g.of(0.5, 1, 3, g.given(g.numbers.uniform(1, 2, 3))) for _ in range(2))
    own = {"linspace": g.some(dtype=g.dtype("if")), "logspace": g.some(base=2), "geomspace": ""}[name]
    count = g.extent()
    step = g.some(retstep=True) if name == "linspace" and count > 1 else ""
    return f"{', '.join(map(str, ends))}, {count}{own}{step}" + g.some(endpoint=False, axis=-1)


@calls("meshgrid")
def _(g: Draw, name: str) -> str:
    rows = ", ".join(g.array(g.shape(1, 1)) for _ in range(g.between(1, 3)))
    return rows + g.some(indexing=g.word("xy", "ij"), sparse=True)


@whole("reshape")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1)
    wanted = [*shape[::-1], 1][:g.between(0, len(shape) + 1)] + [-1]
    form = g.of("np.reshape({0}, {1}{3})", "{0}.reshape({1}{3})", "{0}.reshape({2}{3})")
    return str(form.format(g.array(shape), tuple(wanted), ", ".join(map(str, wanted)), g.some(order='"F"')))


whole("ravel flatten")(lambda g, name: f"{g.array()}.{name}({g.of('', g.word('C', 'F'))})")


def on_axes(names: str, arguments: Callable[[Draw, Shape], Any], fewest: int = 1, kinds: str = ANY) -> None:
    @calls(names)
    def _(g: Draw, name: str) -> str:
        shape = g.shape(fewest)
        return f"{g.array(shape, kinds)}, {arguments(g, shape)}"


on_axes("transpose permute_dims", lambda g, shape: g.of(None, g.distinct_axes(len(shape), len(shape))))
on_axes("swapaxes", lambda g, shape: f"{g.axis(len(shape))}, {g.axis(len(shape))}")
on_axes("moveaxis", lambda g, shape: f"{g.distinct_axes(len(shape), 2)}, {g.distinct_axes(len(shape), 2)}")
on_axes("squeeze flip", lambda g, shape: f"axis={g.axes(len(shape))}")
on_axes("expand_dims", lambda g, shape: g.of(g.axis(len(shape) + 1), g.distinct_axes(len(shape) + 2, 2)), 0)
on_axes("rot90", lambda g, shape: f"{g.between(-5, 5)}" + g.some(axes=g.distinct_axes(len(shape), 2)), 2)
on_axes("roll", lambda g, shape: f"{g.of(g.between(-20, 20), (g.between(-4, 4), 1))}, {g.axes(len(shape))}")
on_axes("tile", lambda g, _: g.of(g.between(0, 3), (2, 1), (1, 2, 3)), 0)
on_axes("repeat", lambda g, shape: g.of(f"{g.between(0, 3)}" + g.some(axis=g.axis(len(shape))),
                                        f"{[g.between(0, 3) for _ in range(shape[0])]}, axis=0"))
on_axes("broadcast_to", lambda g, shape: g.shape(0, 1) + tuple(3 if each == 1 else each for each in shape), 0)
on_axes("split array_split", lambda g, shape: f"{g.of(1, 2, 3, [1, 3], [2, -1])}, {g.axis(len(shape))}")
on_axes("hsplit vsplit", lambda g, _: g.of(2, [1, 2]))
on_axes("unstack", lambda g, shape: f"axis={g.axis(len(shape))}")
on_axes("take",
        lambda g, shape: g.indices(g.shape(0, 2), -2, 3) + g.some(axis=g.axis(len(shape)), mode=g.word("wrap", "clip")))
on_axes("diff", lambda g, shape: f"{g.between(0, 3)}, axis={g.axis(len(shape))}"
        + g.some(prepend=g.number(), append=g.array(shape)))
on_axes("trapezoid", lambda g, shape: g.of(f"dx={g.number()}", g.array(shape[-1:], "f"),
                                           f"{g.array(shape, 'f')}, axis={g.axis(len(shape))}"), kinds="ifc")
on_axes("cumsum cumprod nancumsum nancumprod",
        lambda g, shape: f"{g.of(None, g.axis(len(shape)))}" + g.some(dtype=g.dtype("c")))
on_axes("cumulative_sum cumulative_prod", lambda g, shape: f"axis={g.axis(len(shape))}" + g.some(include_initial=True))
on_axes("add.accumulate multiply.accumulate minimum.accumulate maximum.accumulate fmin.accumulate fmax.accumulate",
        lambda g, shape: g.axis(len(shape)), kinds=REAL)
on_axes(" ".join(f"{kind}_{each}.accumulate" for kind in ("bitwise", "logical") for each in ("and", "or", "xor")),
        lambda g, shape: g.axis(len(shape)), kinds="biu")
on_axes("sort argsort", lambda g, shape: f"{g.of(None, g.axis(len(shape)))}, kind='stable'")


@calls("concatenate concat stack hstack vstack dstack column_stack append broadcast_arrays")
def _(g: Draw, name: str) -> str:
    shape = g.shape(0 if g.chance(0.2) else 1)
    axis = g.axis(len(shape))
    grown = tuple(g.extent() if at == axis % len(shape) else each for at, each in enumerate(shape))
    pieces = [g.array(g.of(shape, grown)) for _ in range(2 if name == "append" else g.between(1, 4))]
    axes = g.some(axis=g.of(axis, axis, None)) if name in ("concatenate", "concat", "stack", "append") else ""
    return (", ".join(pieces) if name in ("append", "broadcast_arrays") else listed(g, pieces)) + axes


@calls("pad")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1)

    def sides(low: int, high: int) -> Any:
        pairs = tuple((g.between(low, high), g.between(low, high)) for _ in shape)
        return g.of(pairs, pairs[0], pairs[0][0], pairs[:1])

    mode = g.of("constant", "constant", "edge", "wrap", "reflect", "symmetric", "linear_ramp", "minimum", "maximum",
                "mean", "median")
    mirror = g.some(reflect_type='"odd"')
    own = {"constant": g.some(constant_values=sides(0, 5)), "linear_ramp": g.some(end_values=sides(0, 5)),
           "edge": "", "wrap": "", "reflect": mirror, "symmetric": mirror}.get(mode, g.some(stat_length=sides(1, 4)))
    kinds = ANY if mode in ("constant", "edge", "wrap") else "if"
    return f'{g.array(shape, kinds)}, {sides(0, g.of(2, 9))}, mode="{mode}"{own}'


@calls("gradient")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1, shortest=3)
    spacings = [g.of("0.5", g.given(np.cumsum(g.numbers.uniform(0.5, 1, each)))) for each in shape]
    rest: str = g.of("", ", 0.25", ", " + ", ".join(spacings), f", {spacings[-1]}, axis=-1")
    return g.array(shape, "ifc") + rest + g.some(edge_order=2)


@calls("cross")
def _(g: Draw, name: str) -> str:
    shape = g.shape(0, 2)
    if g.chance():
        return f"{g.array((*shape, 3), NUMBERS)}, {g.array((*g.part_of(shape), 3), NUMBERS)}" + g.some(axisc=0)
    return f"{g.array((3, *shape), NUMBERS)}, {g.array((3, *shape), NUMBERS)}, {g.of('axis=0', 'axisa=0, axisb=0')}"


@calls("take_along_axis")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1)
    axis = g.axis(len(shape))
    picks = tuple(g.extent() if at == axis % len(shape) else g.of(each, each, 1) for at, each in enumerate(shape))
    return f"{g.array(shape)}, {g.indices(picks, -shape[axis], shape[axis])}, axis={axis}"


@calls("searchsorted")
def _(g: Draw, name: str) -> str:
    row = g.values((g.of(g.extent(), 100),), "if", SPECIAL)
    order = np.argsort(row, kind="stable")
    keys = g.array(kinds="if", special=SPECIAL) + g.some(side='"right"')
    return f"{g.given(row[order])}, {keys}" if g.chance(0.7) else f"{g.given(row)}, {keys}, sorter={g.given(order)}"


@calls("digitize")
def _(g: Draw, name: str) -> str:
    edges = np.unique(g.values(g.shape(1, 1), "if"))[::g.of(1, -1)]
    return f"{g.array(kinds='if')}, {g.given(edges)}" + g.some(right=True)


@calls("interp")
def _(g: Draw, name: str) -> str:
    knots = np.unique(g.values(g.shape(1, 1, shortest=1), "if"))
    return f"{g.array(kinds='if')}, {g.given(knots)}, {g.array(knots.shape, NUMBERS)}" + g.some(left=-9, right=9.5)


@calls("bincount")
def _(g: Draw, name: str) -> str:
    shape, length = g.shape(1, 1, shortest=1), g.extent(1)
    return f"{g.indices(shape, 0, length)}, minlength={length}" + g.some(weights=g.array(shape, REAL))


@calls("histogram")
def _(g: Draw, name: str) -> str:
    shape = g.shape(1)
    bins = g.of(1, 4, 7, [-1.5, -1, 0.25, 2])
    return g.array(shape, "if") + g.some(bins=bins, range=(-1, 1.5), density=True, weights=g.array(shape, "f"))


calls("unravel_index")(lambda g, _: f"{g.indices(g.shape(), 0, 24)}, {g.of((24,), (4, 6), (2, 3, 4))}")


@whole("matmul dot inner vecdot matvec vecmat")
def _(g: Draw, name: str) -> str:
    batch, (rows, inner, columns) = g.shape(0, 1), g.shape(3, 3)
    left = g.array(g.of((inner,), (*batch, rows, inner)))
    right = g.array(g.of((inner,), (*g.part_of(batch), inner, columns), (rows, inner)))
    return f"{left} @ {right}" if name == "matmul" and g.chance() else f"np.{name}({left}, {right})"


calls("outer kron")(lambda g, _: f"{g.array(g.shape(0, 2))}, {g.array(g.shape(0, 2))}")


@calls("vdot tensordot")
def _(g: Draw, name: str) -> str:
    shape = g.shape(2, 2)
    if name == "vdot":
        return f"{g.array(shape)}, {g.array(shape)}"
    axes = g.of(0, 1, 2, (1, 0), (-1, [0]), ([1], [0]), ([1, 2], [1, 0]))
    return f"{g.array(g.shape(0, 1) + shape)}, {g.array(g.of(shape, shape[::-1]) + g.shape(0, 1))}, {axes}"


@calls("einsum")
def _(g: Draw, name: str) -> str:
    extents = dict(zip("ijkl", g.shape(4, 4)))
    terms = ["".join(g.of(*extents) for _ in range(g.between(0, 3))) for _ in range(g.between(1, 3))]
    kept = [letter for letter in sorted(set("".join(terms))) if g.chance()]
    g.random.shuffle(kept)
    dots, batch = g.of(("", ()), ("", ()), ("...", g.shape(1, 1)))
    subscripts = ",".join(dots + term for term in terms) + g.of("", "->" + dots + "".join(kept))
    arrays = (g.array(batch + tuple(extents[letter] for letter in term), NUMBERS) for term in terms)
    return f'"{subscripts}", {", ".join(arrays)}'


@whole("convolve correlate")
def _(g: Draw, name: str) -> str:
    rank = g.between(1, 3)
    arrays = ", ".join(g.array(g.shape(rank, rank, shortest=1), "ifc") for _ in range(2))
    prefix = "np." if rank == 1 and g.chance() else "scipy.signal."
    return f"{prefix}{name}({arrays}{g.some(mode=g.word('full', 'same', 'valid'))})"


@calls("fft ifft rfft irfft hfft ihfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn", "np.fft.")
def _(g: Draw, name: str) -> str:
    shape = g.shape(2 if name.endswith("2") else 1, shortest=1)
    array = g.array(shape, "if" if name.startswith(("rfft", "ihfft")) else "ifc")
    norm = g.some(norm=g.word("ortho", "forward", "backward"))
    if name.endswith("t"):
        return array + g.some(n=g.extent(1), axis=g.axis(len(shape))) + norm
    axes = g.distinct_axes(len(shape), 2)
    lengths = g.shape(len(axes), len(axes), shortest=1)
    return array + str(g.of("", f", axes={axes}", f", s={lengths}, axes={axes}")) + norm


calls("fftfreq rfftfreq", "np.fft.")(lambda g, _: f"{g.extent(1)}" + g.some(d=0.1))
calls("fftshift ifftshift", "np.fft.")(lambda g, _: g.array(g.shape(2)) + g.some(axes=g.of(g.axis(2), (0, 1))))


def matrices(g: Draw, shape: Shape, size: int, positive: bool = False) -> str:
    """Well-conditioned ones."""
    values = g.values((*shape, size, size), INEXACT)
    values = values @ values.mT.conj() if positive else values
    return g.given(values + (2 * size + 1) * np.eye(size, dtype=values.dtype))


calls("inv det slogdet", "np.linalg.")(lambda g, _: matrices(g, g.shape(0, 2), g.extent()))
calls("matrix_power", "np.linalg.")(lambda g, _: f"{matrices(g, g.shape(0, 1), g.extent(1))}, {g.between(-2, 5)}")
calls("cholesky", "np.linalg.")(lambda g, _: matrices(g, g.shape(0, 2), g.extent(), True) + g.some(upper=True))
calls("eigvalsh", "np.linalg.")(lambda g, _: matrices(g, g.shape(0, 2), g.extent()) + g.some(UPLO='"U"'))
calls("svdvals pinv", "np.linalg.")(lambda g, _: g.array(g.shape(2, shortest=1), INEXACT))


@whole("solve solve_triangular")
def _(g: Draw, name: str) -> str:
    batch, size = g.shape(0, 2) if name == "solve" else (), g.extent(1)
    arguments = f"{matrices(g, batch, size)}, {g.array(g.of((size,), (*g.part_of(batch), size, g.extent(1))), INEXACT)}"
    if name == "solve":
        return f"np.linalg.solve({arguments})"
    return f"scipy.linalg.solve_triangular({arguments}{g.some(lower=True, trans=g.of(1, 2, g.word('T')))})"


@whole("eigh svd")
def _(g: Draw, name: str) -> str:
    # The sign or phase of a vector is free, so only its magnitudes can be compared.
    if name == "eigh":
        return f"abs(np.linalg.eigh({matrices(g, g.shape(0, 1), g.between(1, 6), True)})[{g.between(0, 1)}])"
    array = g.array(g.shape(0, 1) + (g.between(1, 6), g.between(1, 6)), INEXACT)
    return str(g.of(f"abs(np.linalg.svd({array}, full_matrices=False)[{g.between(0, 2)}])",
                    f"np.linalg.svd({array}, compute_uv=False)", f"np.linalg.svd({array})[{g.of(0, 2)}].shape"))
