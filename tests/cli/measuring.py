"""What the tests of bench, profile and verify share."""

import json
import subprocess
from pathlib import Path
from typing import Any, Union

from end_to_end import MUDARUN, ROOT, ProgramTest, has_gpu

PROGRAM = MUDARUN
GRAPHS = ROOT / "graphs"


class CommandTest(ProgramTest):
    """Runs one command on one device, in a folder of its own."""

    command: list[str] = []
    device = "cpu"

    def setUp(self) -> None:
        if self.device == "cuda" and not has_gpu():
            self.skipTest("there is no GPU")
        super().setUp()

    def call(self, graph: Union[Path, str], *options: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        """`graph` is a path, or the text of a file."""
        file = self.write(graph) if isinstance(graph, str) else str(graph)
        return self.mudarun(*self.command, file, "--device", self.device, *options, status=status, timeout=600)

    def report(self, graph: Union[Path, str], *options: str, status: int = 0) -> Any:
        return json.loads(self.call(graph, *options, "--json", "-", status=status).stdout)
