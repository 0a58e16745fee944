"""What the tests of bench, profile and verify share."""
import functools
import json
import os
import pathlib
import subprocess
import tempfile
import textwrap
import unittest

PROGRAM = os.path.abspath(os.environ["MUDARUN"])
GRAPHS = pathlib.Path(__file__).resolve().parents[2] / "graphs"


@functools.cache
def has_gpu():
    return "GPU 0:" in subprocess.run([PROGRAM, "--version"], capture_output=True, text=True, check=True).stdout


class CommandTest(unittest.TestCase):
    """Runs one command on one device, in a folder of its own."""

    command = []
    device = "cpu"

    def setUp(self):
        if self.device == "cuda" and not has_gpu():
            self.skipTest("there is no GPU")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def call(self, graph, *options, status=0):
        """`graph` is a path, or the text of a file."""
        if isinstance(graph, str):
            (self.folder / "graph.yaml").write_text(textwrap.dedent(graph))
            graph = "graph.yaml"
        done = subprocess.run([PROGRAM, *self.command, graph, "--device", self.device, *options], cwd=self.folder,
                              capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def report(self, graph, *options, status=0):
        return json.loads(self.call(graph, *options, "--json", "-", status=status).stdout)
