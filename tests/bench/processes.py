"""Runs a program, and notes its time, its memory and the moment of each line that it prints."""

import os
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from typing import Callable, Mapping, Optional, Sequence

TIME_LIMIT_S = 120


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    seconds: float
    line_seconds: list[float]
    peak_bytes: int


def execute(command: Sequence[object], environment: Optional[Mapping[str, str]] = None, allowed: Sequence[int] = (0,),
            on_line: Optional[Callable[[int, int], None]] = None, read: bool = True) -> Outcome:
    """Calls `on_line` with the process id and the number of lines so far. Without `read`, stdout is thrown away."""
    lines, line_seconds = [], []
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE if read else subprocess.DEVNULL,
                              stderr=errors, text=True, env={**os.environ, **(environment or {})}) as process:
            watchdog = threading.Timer(TIME_LIMIT_S, process.kill)
            watchdog.daemon = True
            watchdog.start()
            for line in process.stdout or ():
                line_seconds.append(time.perf_counter() - start)
                lines.append(line)
                if on_line:
                    on_line(process.pid, len(lines))
            _, wait_status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            watchdog.cancel()
            process.returncode = status = os.waitstatus_to_exitcode(wait_status)
        errors.seek(0)
        outcome = Outcome(status, "".join(lines), errors.read(), seconds, line_seconds, usage.ru_maxrss * 1024)
    if status not in allowed:
        raise RuntimeError(f"status {status}: {outcome.stderr[-180:]}")
    return outcome
