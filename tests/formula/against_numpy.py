"""Runs seeded random formulas in every mode, and compares each buffer with NumPy's."""

import argparse
import functools
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, Optional

import numpy as np

from random_program import Buffer, Program

MODES = ("stream", "graph", "optimized")
NODES = 40


def difference(buffer: Buffer, found: Any) -> Optional[str]:
    wanted = buffer.now
    if (found.dtype, found.shape) != (wanted.dtype, wanted.shape):
        return f"is {found.dtype} {found.shape}, not {wanted.dtype} {wanted.shape}"
    same = (found == wanted) | ((found != found) & (wanted != wanted))
    if buffer.rounded:
        limits = np.finfo(wanted.dtype)
        same |= np.isclose(found, wanted, rtol=16 * float(limits.eps), atol=float(limits.tiny))
    if same.all():
        return None
    index = tuple(map(int, np.argwhere(~same)[0]))
    return f"{list(index)} is {found[index]}, not {wanted[index]}"


def fault(mudarun: Path, device: str, seed: int, keep: Optional[Path] = None) -> Optional[str]:
    program = Program(seed, NODES)
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep / str(seed) if keep else Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "graph.yaml").write_text(program.text())
        for name, buffer in program.buffers.items():
            np.save(folder / f"{name}.npy", buffer.first)
        for mode in MODES:
            done = subprocess.run([str(mudarun), "run", "graph.yaml", "--device", device, "--mode", mode], cwd=folder,
                                  capture_output=True, text=True, timeout=300)
            if done.returncode != 0:
                return f"seed {seed}, {mode}: status {done.returncode}: {done.stderr[:1000]}"
            for name, buffer in program.buffers.items():
                if wrong := difference(buffer, np.load(folder / f"{name}.out.npy")):
                    return f"seed {seed}, {mode}: {buffer.type} {name} {wrong}, after\n{buffer.written_by}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mudarun", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=32, help=f"how many programs, each of {NODES} nodes")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each program and its data in DIR/SEED")
    options = parser.parse_args()
    check = functools.partial(fault, options.mudarun.resolve(), options.device, keep=options.keep)
    failed = 0
    with ProcessPoolExecutor() as pool:
        for message in filter(None, pool.map(check, range(options.seed, options.seed + options.count))):
            failed += 1
            print(message, flush=True)
    print(f"{options.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
