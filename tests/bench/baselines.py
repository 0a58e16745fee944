"""Compiles and runs the hand-written CUDA programs."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from processes import execute

LINK_OPTIONS: dict[str, list[str]] = {"launches": [], "sort": [],
                                      "routines": ["-lcublas", "-lcufft", "-lcusolver"]}


class Baselines:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._figures: dict[str, dict[str, float]] = {}

    def compile(self, programs: set[str]) -> None:
        """Compiles those that the folder lacks. A failure is printed here, and costs the rows that need it."""
        def build(program: str) -> None:
            source = Path(__file__).with_name(f"{program}.cu")
            try:
                execute(["nvcc", "-O3", "-std=c++20", "-arch=native", source, "-o", self.folder / program,
                         *LINK_OPTIONS[program]])
            except (OSError, RuntimeError) as error:
                print(f"cannot compile {source.name}: {error}", flush=True)

        self.folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor() as pool:
            list(pool.map(build, [program for program in programs if not (self.folder / program).exists()]))

    def measure(self, program: str) -> dict[str, float]:
        # A program that stops half-way has still printed its earlier figures.
        outcome = execute([self.folder / program], allowed=(0, 1))
        print(outcome.stderr, end="")
        return {key: float(value) for key, value in map(str.split, outcome.stdout.splitlines())}

    def figure(self, program: str, name: str) -> float:
        if program not in self._figures:
            self._figures[program] = self.measure(program)
        return self._figures[program][name]
