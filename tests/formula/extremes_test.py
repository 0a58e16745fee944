"""Integer arithmetic wraps in its own width, also where its result goes straight into something wider."""
import itertools

import numpy as np

from end_to_end import DeviceTest
from numpy_rules import TYPES

INTEGERS = [name for name in TYPES if name[0] in "iu"]
# T is the type of a and b. Compilers turn many of these into a negation.
FORMULAS = ["-a", "abs(a)", "~a", "sign(a)", "a + b", "a - b", "a * b", "a // b", "a % b", "a << b", "a >> b", "a ^ b",
            "~a + 1", "~(a - 1)", "(a - a) - a", "a - (a + a)", "a * ~(a ^ a)", "T(-i32(a))", "T(-i64(a))",
            "T(abs(i32(a)))", "-(a * b)", "-a * b", "minimum(-a, b)", "maximum(abs(a), b)", "-a >> 1", "-a // 3"]
USES = {"i64({})": "i64", "i32({})": "i64", "u32({})": "i64", "f32({})": "f64", "f64({})": "f64", "({}) < b": "i64"}


def extremes(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([low, low + 1, high // 2, high // 2 + 1, high - 1, high, -1 if low else 3, 0, 1, 2, 7], dtype)


def by_numpy(formula, a, b):
    # The numbers take the type of an array under NumPy 1 too, as they are small and not negative.
    casts = {name: lambda x, code=code: x.astype(code) for name, code in TYPES.items()}
    with np.errstate(all="ignore"):
        return eval(formula, {"sign": np.sign, "minimum": np.minimum, "maximum": np.maximum, "a": a, "b": b, **casts})


class OnCpu(DeviceTest):
    def check(self, name):
        a, b = (grid.ravel() for grid in np.meshgrid(*[extremes(TYPES[name])] * 2))
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)
        rows = [(use.format(formula.replace("T", name)), USES[use])
                for formula, use in itertools.product(FORMULAS, USES)]
        buffers = [f"as_{kind}: {{type: {kind}, shape: [{len(rows)}, {a.size}], save: {kind}.npy}}"
                   for kind in set(USES.values())]
        nodes = [f"compute: 'as_{kind}[{row}] = {text}'" for row, (text, kind) in enumerate(rows)]
        graph = (f"buffers: {{a: {{load: a.npy}}, b: {{load: b.npy}}, {', '.join(buffers)}}}\n"
                 f"nodes: [{', '.join(nodes)}]")
        for mode in ("graph", "optimized"):
            self.call(graph, "--mode", mode)
            found = {kind: np.load(self.folder / f"{kind}.npy") for kind in USES.values()}
            wrong = [text for row, (text, kind) in enumerate(rows)
                     if not np.array_equal(found[kind][row], by_numpy(text, a, b).astype(TYPES[kind]))]
            self.assertFalse(wrong, f"in {mode} mode")

    def test_the_extremes_of_every_integer_type(self):
        for name in INTEGERS:
            with self.subTest(name):
                self.check(name)


class OnGpu(OnCpu):
    device = "cuda"
