"""Exact operations on the extreme values of each type, where a compiler's short cuts go wrong."""
import functools

import numpy as np

from end_to_end import DeviceTest
from numpy_rules import TYPES, convert

INTEGERS = [name for name in TYPES if name[0] in "iu"]
FLOATS = ["f32", "f64"]
# T is the type of a and b. Compilers turn many of these into a negation or an absolute value.
ON_INTEGERS = ["-a", "abs(a)", "~a", "sign(a)", "a + b", "a - b", "a * b", "a // b", "a % b", "a << b", "a >> b",
               "~a + 1", "~(a - 1)", "(a - a) - a", "a - (a + a)", "a * ~(a ^ a)", "-i32(a)", "-i64(a)", "abs(i32(a))",
               "abs(i64(a))", "-(a * b)", "minimum(-a, b)", "maximum(a, -a)", "where(a < 0, -a, a)", "-a >> 1",
               "-a // 3", "a ** 3"]
USES = ["i64({})", "i32(T({}))", "f32({})", "f64(T({}))", "f32(u32({}))", "T({}) < b"]
ON_FLOATS = ["-a", "abs(a)", "sign(a)", "floor(a)", "ceil(a)", "round(a)", "isnan(a)", "isfinite(a)", "sqrt(a)",
             "a + b", "a - b", "a * b", "a / b", "a % b", "minimum(a, b)", "maximum(a, b)", "a < b", "a >= b", "a != b",
             "where(a < b, a, b)", "where(a < 0, -a, a)", "a - a"]
NAMES = {**{name: functools.partial(convert, name=name) for name in TYPES},
         **{name: getattr(np, name) for name in ("sign", "floor", "ceil", "round", "isnan", "isfinite", "sqrt",
                                                 "minimum", "maximum", "where")}}


def extremes(name):
    if name in INTEGERS:
        low, high = np.iinfo(TYPES[name]).min, np.iinfo(TYPES[name]).max
        return [low, low + 1, high // 2, high // 2 + 1, high - 1, high, -1 if low else 3, 0, 1, 2, 7]
    limits = np.finfo(TYPES[name])
    sizes = [0, limits.smallest_subnormal, limits.tiny, 0.5, 1, 2.5, 65520, limits.max, np.inf,
             *(2.0 ** bits for bits in (7, 8, 15, 16, 31, 32, 63, 64))]
    return [*sizes, *(-float(size) for size in sizes), np.nan]


def same(formula, found, wanted):
    # Either zero is the least of the two.
    signs = formula.startswith(("minimum", "maximum")) or (np.signbit(found) == np.signbit(wanted))[wanted == 0].all()
    return signs and np.array_equal(found, wanted, equal_nan=True)


class OnCpu(DeviceTest):
    def assert_as_numpy(self, name, formulas):
        a, b = (grid.ravel() for grid in np.meshgrid(*[np.array(extremes(name), TYPES[name])] * 2))
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)
        # The numbers take the type of an array under NumPy 1 too, as they are small and not negative.
        with np.errstate(all="ignore"):
            wanted = {text: eval(text, {**NAMES, "a": a, "b": b}) for text in formulas}
        rows = [(row, text, "f64" if wanted[text].dtype.kind == "f" else "i64") for row, text in enumerate(wanted)]
        buffers = [f"as_{kind}: {{type: {kind}, shape: [{len(rows)}, {a.size}], save: {kind}.npy}}"
                   for kind in ("i64", "f64")]
        nodes = [f"compute: 'as_{kind}[{row}] = {text}'" for row, text, kind in rows]
        graph = (f"buffers: {{a: {{load: a.npy}}, b: {{load: b.npy}}, {', '.join(buffers)}}}\n"
                 f"nodes: [{', '.join(nodes)}]")
        for mode in ("graph", "optimized"):
            with self.subTest(name, mode=mode):
                self.call(graph, "--mode", mode)
                found = {kind: np.load(self.folder / f"{kind}.npy") for kind in ("i64", "f64")}
                self.assertFalse([text for row, text, kind in rows
                                  if not same(text, found[kind][row], wanted[text].astype(TYPES[kind]))])

    def test_integers_wrap_in_their_own_width_before_they_are_used(self):
        for name in INTEGERS:
            self.assert_as_numpy(name, [use.format(text).replace("T", name) for text in ON_INTEGERS for use in USES])

    def test_floats_keep_infinities_nans_and_subnormals(self):
        for name in FLOATS:
            self.assert_as_numpy(name, ON_FLOATS)

    def test_conversions_round_wrap_or_saturate(self):
        for name in INTEGERS + FLOATS:
            self.assert_as_numpy(name, [f"{to}(a)" for to in TYPES if to != "bf16" or name == "f32"])


class OnGpu(OnCpu):
    device = "cuda"
