"""The section that compares mudarun with JAX and PyTorch."""

import os
import select
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from subject import Subject
from table import Table, at_least

# The workload, its side, the name of its count of steps, and the least speed-up.
CONTESTS = (("heat", 8192, "steps", 4), ("heat", 256, "steps", 1.8), ("cg", 256, "iterations", 1.5),
            ("cg", 1024, "iterations", 1.35), ("cg", 4096, "iterations", 1))
STEPS = 200
COMPILE_LIMIT_S = 100
# Ten processes share the GPU's memory and the cores.
SHARING = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "TORCHINDUCTOR_COMPILE_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Peer:
    """A process that compiles at once, and takes its timings when asked."""

    def __init__(self, library: str, name: str, side: int, scratch: Path) -> None:
        self.label = f"{library} {name} {side}"
        self.log = scratch / f"{self.label}.log"
        command = [sys.executable, str(Path(__file__).with_name("peer.py")), library, name, str(side), str(STEPS)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
                                            text=True, env={**os.environ, **SHARING})

    def await_compiled(self, deadline: float) -> None:
        if not select.select([self.process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
            self.process.kill()

    def timings_us(self) -> dict[str, float]:
        output, _ = self.process.communicate("go\n", timeout=30)
        if self.process.returncode != 0:
            raise RuntimeError(f"{self.label}: status {self.process.returncode}: {self.log.read_text()[-150:]}")
        return {form: float(taken) for form, taken in map(str.split, output.splitlines()[1:])}

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def peers(table: Table, subject: Subject) -> None:
    """Heat and CG against the fastest form in either library. They compile together and are timed in turn."""
    with ExitStack() as stack:
        rivals = [[Peer(library, name, side, subject.scratch) for library in ("jax", "torch")]
                  for name, side, _, _ in CONTESTS]
        deadline = time.monotonic() + COMPILE_LIMIT_S
        everyone = [peer for pair in rivals for peer in pair]
        for peer in everyone:
            stack.callback(peer.stop)
        for peer in everyone:
            peer.await_compiled(deadline)
        for (name, side, count, floor), pair in zip(CONTESTS, rivals):
            with table.row(f"{name} {side}^2: speed / best peer", at_least(floor)) as row:
                timings = {form: taken for peer in pair for form, taken in peer.timings_us().items()}
                ours = subject.median_us(name, "optimized", m=side, **{count: STEPS}) / STEPS
                row.ratio(min(timings.values()), ours, "us a step")
                row.detail += "; " + " ".join(f"{form} {taken:.4g}" for form, taken in timings.items())
