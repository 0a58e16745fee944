"""Sections that compare mudarun with hand-written CUDA."""

import functools
import json
import statistics

from baselines import Baselines
from processes import execute
from subject import Subject, lap_seconds, settings, workload
from table import Table, at_least, at_most

ALL_MODES = "stream,graph,optimized"
STEPS = 1000
PASSES = 500
ROUNDS = 5


def launches(table: Table, subject: Subject, baselines: Baselines) -> None:
    """Bandwidth, and chains of small kernels."""
    @functools.cache
    def rounds() -> list[dict[str, float]]:
        """Both sides in turn, since the host's cost of a launch differs from one process to the next."""
        return [baselines.measure("launches")
                | {f"{name} {each['mode']}": each["median_us"] / STEPS for name in ("relax", "chain")
                   for each in subject.measure(workload(name), ALL_MODES, steps=STEPS)} for _ in range(ROUNDS)]

    def median(name: str) -> float:
        return statistics.median(figures[name] for figures in rounds())

    for name, mode, cells, arrays in (("saxpy", "graph", 2 ** 28, 3), ("options", "optimized", 2 ** 26, 5)):
        with table.row(f"{name}: bandwidth / cudaMemcpy's", at_least(0.95)) as row:
            row.ratio(arrays * 4e-3 * cells / subject.median_us(name, mode, n=cells), median("copy_gb_per_s"), "GB/s")
    with table.row("options: kernels", at_most(1)) as row:
        row.value(len(subject.optimized_nodes("options")))
    for name, mode, baseline, floor in (("relax", "stream", "stream", 0.9), ("relax", "graph", "graph", 0.9),
                                        ("chain", "graph", "graph", 0.95), ("chain", "optimized", "graph", 1.2)):
        with table.row(f"{name}, {mode}: speed / hand-written {baseline}", at_least(floor)) as row:
            row.ratio(median(f"{baseline}_step_us"), median(f"{name} {mode}"), "us a step")
    for calls in (1, 100):
        with table.row(f"launcher called {calls} times, graph: time / captured by hand", at_most(1.05)) as row:
            row.ratio(subject.median_us("launcher", "graph", steps=STEPS, calls=calls) / STEPS,
                      median("graph_step_us"), "us a step")
    for mode in ("stream", "graph"):
        with table.row(f"chain, {mode}: bench against own timer, %", at_most(5)) as row:
            ours, theirs = median(f"chain {mode}"), median(f"{mode}_step_us")
            row.value(100 * abs(ours / theirs - 1), f"{ours:.4g} against {theirs:.4g} us a step")
    with table.row("lanes, graph: speed / one hand-written chain", at_least(5)) as row:
        row.ratio(1024 * median("graph_step_us"), subject.median_us("lanes", "graph", lanes=64, steps=16), "us")


def control(table: Table, subject: Subject, baselines: Baselines) -> None:
    """Loops on the device, updates and streams."""
    for name, count, baseline in (("while", "passes", "while_pass_us"), ("tail", "launches", "tail_launch_us")):
        for mode in ("graph", "optimized"):
            with table.row(f"{name}, {mode}: time / hand-written", at_most(1.25)) as row:
                ours = subject.medians_us(name, "graph,optimized", **{count: PASSES})[mode] / PASSES
                row.ratio(ours, baselines.figure("launches", baseline), "us a pass")

    laps, per_lap = 8, 50
    report = subject.scratch / "laps.json"

    def launch_ms(name: str, mode: str, **params: object) -> float:
        options = settings(laps=laps, launches=per_lap, **params)
        return 1e3 * lap_seconds(subject.run(workload(name), "--mode", mode, "--json", report, *options)) / per_lap

    for mode in ("graph", "optimized"):
        with table.row(f"set and launch, {mode}: time / launch alone", at_most(1.2)) as row:
            row.ratio(launch_ms("updates", mode, updating=True), launch_ms("updates", mode, updating=False), "ms")
    with table.row("set and launch: rebuilds and recompiles", at_most(0)) as row:
        cold = {"MUDARUN_CACHE": str(subject.scratch / "cache-updates")}
        execute(subject.command("run", workload("updates"), *settings(laps=1, launches=1)), cold)
        again = execute(subject.command("run", workload("updates"), "-v", "--json", "-"), cold)
        counts = json.loads(again.stdout)["graphs"][0]
        row.value(counts["builds"] - 1 + again.stderr.count("compiling"),
                  f"{counts['updated_nodes']} nodes updated in {counts['launches']} launches")
    with table.row("two chains on two streams: time / one", at_most(1.4)) as row:
        row.ratio(launch_ms("streams", "graph", both=True), launch_ms("streams", "graph", both=False), "ms")


def libraries(table: Table, subject: Subject, baselines: Baselines) -> None:
    """The cuBLAS and CUB built-ins."""
    with table.row("gemm 4096^3: speed / cuBLAS", at_least(0.95)) as row:
        row.ratio(baselines.figure("routines", "matmul"), subject.median_us("gemm", "graph", m=4096), "us")
    with table.row("sort 2^26: speed / CUB", at_least(0.95)) as row:
        row.ratio(baselines.figure("sort", "sort_us"), subject.median_us("sort", "graph", n=2 ** 26), "us")
