"""Reductions of views whose extents follow the counter of a long loop, against NumPy pass by pass."""

import numpy as np

from end_to_end import DeviceTest

PASSES = 70
OF_NUMBERS = "sum prod mean var std min max argmin argmax ptp average any all count_nonzero".split()
OF_NANS = "nansum nanprod nanmean nanvar nanstd nanmin nanmax nanargmin nanargmax".split()
FORMULAS = [
    *(f"np.{name}(a[k - 1, :k])" for name in OF_NUMBERS),
    *(f"np.{name}(holes[k - 1, :k])" for name in OF_NANS),
    *(f"np.{name}(holes[:3, :k], axis=1).sum()" for name in OF_NANS),
    *(f"np.{name}.reduce(a[:k, k - 1:]).sum()" for name in ("add", "multiply", "minimum", "maximum", "logical_or")),
    "np.ptp(a[:k, -k:], axis=0).sum()",
    "np.average(a[0, :k], weights=a[1, -k:])",
    "np.average(a[:k, :4], axis=1, weights=a[0, :4]).sum()",
    "np.average(a[:4, :k], axis=1, weights=a[0, :k]).sum()",
]


class OnCpu(DeviceTest):
    def test_every_reduction_stops_at_the_extent_of_its_pass(self):
        random = np.random.default_rng(1)
        a = random.uniform(0.5, 1.5, (PASSES, PASSES))
        holes = np.where((random.random(a.shape) < 0.3) & (np.arange(PASSES) > 0), np.nan, a)
        np.savez(self.folder / "inputs.npz", a=a, holes=holes)
        loops = [f'{{repeat: "range(1, {PASSES + 1})", as: k, do: [compute: "found[{row}, k - 1] = {text}"]}}'
                 for row, text in enumerate(FORMULAS)]
        graph = (f"buffers: {{a: {{load: 'inputs.npz:a'}}, holes: {{load: 'inputs.npz:holes'}}, "
                 f"found: {{type: f64, shape: [{len(FORMULAS)}, {PASSES}], save: found.npy}}}}\n"
                 f"nodes: [{', '.join(loops)}]")
        for mode in ("graph", "optimized"):
            self.call(graph, "--mode", mode)
            for text, found in zip(FORMULAS, np.load(self.folder / "found.npy")):
                wanted = [eval(text, {"np": np, "a": a, "holes": holes, "k": k}) for k in range(1, PASSES + 1)]
                with self.subTest(text, mode=mode):
                    np.testing.assert_allclose(found, wanted, rtol=1e-12, atol=1e-12)


class OnGpu(OnCpu):
    device = "cuda"
