"""Measures mudarun against baselines in the same run, and prints each figure beside its target."""

import argparse
import functools
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

import against_cuda
import against_itself
import against_libraries
import against_peers
import data_files
import on_the_cpu
import on_ranks
import overheads
from baselines import Baselines
from subject import Subject
from table import Table

# Each with the hand-written programs that it needs.
WITH_BASELINES = {"launches": (against_cuda.launches, ["launches"]), "control": (against_cuda.control, ["launches"]),
                  "libraries": (against_cuda.libraries, ["routines", "sort"]),
                  "routines": (against_libraries.routines, ["routines"])}
SELF_CONTAINED: dict[str, Callable[[Table, Subject], None]] = {
    "variants": against_itself.variants, "start": overheads.start, "memory": overheads.memory,
    "examples": against_itself.examples, "alarms": against_itself.alarms, "plan": on_the_cpu.plan,
    "cpu": on_the_cpu.cpu, "archives": data_files.archives, "growth": data_files.growth,
    "ranks": on_ranks.ranks}
SECTIONS = ["peers", *WITH_BASELINES, *SELF_CONTAINED]
GROUPS = {"gpu": [name for name in SECTIONS if name not in ("plan", "cpu", "archives", "growth", "ranks")]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mudarun", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"any of {', '.join(SECTIONS)}, or gpu for all but the last five (default: all)")
    parser.add_argument("--json", type=Path, metavar="PATH", help="also write the rows here, after each section")
    parser.add_argument("--baselines", type=Path, metavar="DIR", help="where the compiled baselines are kept")
    parser.add_argument("--device", default="cuda", help="the device of the GPU sections (default: cuda)")
    options = parser.parse_intermixed_args()
    options.sections = [name for word in options.sections or SECTIONS for name in GROUPS.get(word, [word])]
    for name in set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section '{name}'")
    return options


def main() -> None:
    options = parse_arguments()
    table = Table()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        subject = Subject(options.mudarun.resolve(), options.device, Path(scratch))
        baselines = Baselines((options.baselines or Path(scratch, "baselines")).resolve())
        # The baselines compile while the peers do, and nothing is timed until they are done.
        needed = {program for name, (_, programs) in WITH_BASELINES.items() if name in options.sections
                  for program in programs}
        compiling = pool.submit(baselines.compile, needed)
        sections = SELF_CONTAINED | {name: functools.partial(section, baselines=baselines)
                                     for name, (section, _) in WITH_BASELINES.items()}
        sections["peers"] = functools.partial(against_peers.peers, await_quiet=compiling.result)
        for name in options.sections:
            start = time.monotonic()
            if name != "peers":
                compiling.result()
            sections[name](table, subject)
            print(f"-- {name} took {time.monotonic() - start:.0f} s", flush=True)
            if options.json:
                options.json.write_text(json.dumps({"version": 1, "rows": table.as_json()}, indent=1) + "\n")
    print(table.summary())


if __name__ == "__main__":
    main()
