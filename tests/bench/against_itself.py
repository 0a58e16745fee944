"""Sections that compare one mode or one run of mudarun with another."""

from pathlib import Path

from processes import execute
from subject import GRAPHS, Subject, workload
from table import Table, at_least, at_most

HEAT_VARIANTS = ("ghost", "f64", "nine", "radius2", "edge", "wrap", "field", "odd", "1d")
SLOWER_THAN_BASELINE = 4
# Two timings of one graph differ by about this much, however quiet each of them is.
LEAST_NOISE = 0.03


def variants(table: Table, subject: Subject) -> None:
    """Nine kinds of heat diffusion on 2^26 cells, optimised against as written."""
    for variant in HEAT_VARIANTS:
        name = f"heat_{variant}"
        with table.row(f"{name}: speed / graph mode", at_least(2)) as row:
            medians = subject.medians_us(name, "graph,optimized", m=8192, steps=48)
            row.ratio(medians["graph"] / 48, medians["optimized"] / 48, "us a step")
        with table.row(f"{name}: steps a pass", at_least(2)) as row:
            row.value(max(node.get("steps", 1) for node in subject.optimized_nodes(name, m=8192, steps=48)))


def examples(table: Table, subject: Subject) -> None:
    """No example is slower optimised. The figure is the speed-up of its worst graph, with the noise granted."""
    for file in sorted(GRAPHS.glob("*.yaml")):
        with table.row(f"{file.name}: speed / graph mode", at_least(1)) as row:
            results = {(each["graph"], each["mode"]): each for each in subject.measure(file, "graph,optimized")}
            figures = []
            for graph in {graph for graph, _ in results}:
                plain, optimized = results[graph, "graph"], results[graph, "optimized"]
                noise = max(LEAST_NOISE, plain["noise"], optimized["noise"])
                figures.append((plain["median_us"] / optimized["median_us"] * (1 + noise),
                                f"{plain['median_us']:.4g} / {optimized['median_us']:.4g} us, noise {noise:.0%}"))
            row.value(*min(figures))


def alarms(table: Table, subject: Subject) -> None:
    """`bench --baseline` at a threshold of 5%."""
    baseline = subject.scratch / "baseline.json"

    def count_alarms(file: Path, comparisons: int) -> int:
        if not baseline.exists():
            execute(subject.command("bench", workload("relax"), "--modes", "graph", "--json", baseline))
        command = subject.command("bench", file, "--modes", "graph", "--baseline", baseline, "--max-regression", 5)
        return sum(execute(command, allowed=(0, SLOWER_THAN_BASELINE)).status != 0 for _ in range(comparisons))

    with table.row("false alarms in 20 comparisons", at_most(0)) as row:
        row.value(count_alarms(workload("relax"), 20))
    with table.row("15% more steps: caught, of 5 comparisons", at_least(5)) as row:
        text = workload("relax").read_text().replace("steps / 2", "steps * 23 // 40")
        row.value(count_alarms(subject.write("relax.yaml", text.replace("** steps", "** (1.15 * steps)")), 5))
