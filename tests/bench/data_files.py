"""Sections on archives and on wide graph files. They need no GPU."""

from processes import Outcome
from subject import Subject
from table import Table, at_most
from wide_files import WIDE_FILES

ROUNDS = 5


def archives(table: Table, subject: Subject) -> None:
    """Saving and loading 1 GiB through each archive, in turn with .npy. Each figure is a whole run's.

    It is the fastest run, since on a virtual machine the runs of one format can differ threefold.
    """
    on_cpu = Subject(subject.program, "cpu", subject.scratch)
    endings = ("npy", "npz", "safetensors", "h5")
    outcomes: dict[tuple[str, str], list[Outcome]] = {}
    for _ in range(ROUNDS):
        for ending in endings:
            path = subject.scratch / f"large.{ending}"
            for verb, keys in (("save", f"shape: 2 ** 28, init: 1.5, save: '{path}'"), ("load", f"load: '{path}'")):
                file = subject.write("large.yaml", f"buffers:\n  x: {{{keys}}}\nnodes: []\n")
                outcomes.setdefault((verb, ending), []).append(on_cpu.run(file))
            path.unlink()
    for verb in ("save", "load"):
        for ending in endings[1:]:
            pair = outcomes[verb, ending], outcomes[verb, "npy"]
            with table.row(f"{verb} 1 GiB .{ending}: time / .npy", at_most(1.3)) as row:
                seconds = [min(run.seconds for run in runs) for runs in pair]
                row.ratio(seconds[0], seconds[1], "s")
            with table.row(f"{verb} 1 GiB .{ending}: memory / .npy", at_most(1.05)) as row:
                row.ratio(pair[0][0].peak_bytes / 1e6, pair[1][0].peak_bytes / 1e6, "MB")


def growth(table: Table, subject: Subject) -> None:
    """Running each kind of wide file at 5,000 against 500."""
    on_cpu = Subject(subject.program, "cpu", subject.scratch)
    for name, text in WIDE_FILES.items():
        outcomes: list[Outcome] = []
        with table.row(f"10x {name}: time", at_most(15)) as row:
            outcomes += [on_cpu.run(subject.write("wide.yaml", text(n))) for n in (500, 5000)]
            row.ratio(outcomes[1].seconds, outcomes[0].seconds, "s")
        with table.row(f"10x {name}: memory", at_most(15)) as row:
            row.ratio(outcomes[1].peak_bytes / 1e6, outcomes[0].peak_bytes / 1e6, "MB")
