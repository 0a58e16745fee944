"""When the world around a run fails, it says so and leaves earlier files whole."""

import os
import resource
import signal
import subprocess
import time

import numpy as np

from end_to_end import MUDARUN, NEEDS_GPU, DeviceTest, ProgramTest, compiles_cuda

SAVES = "buffers: {x: {shape: 100000, init: 7, save: x.npy}}\nnodes: []"
SAVES_FOR_EVER = """
    buffers: {x: {shape: 1000000}}
    run:
      - repeat: 1e9
        do:
          - compute: x += 1
          - {save: x, to: x.npy}
          - print: saved
"""


def heed_signals():
    """A background job or nohup hands these down ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


class Mishaps(ProgramTest):
    def files(self):
        return sorted(file.name for file in self.folder.iterdir())

    def start(self, text, env=None):
        process = subprocess.Popen([MUDARUN, self.write(text), "--device", "cpu"], cwd=self.folder, text=True, env=env,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_signals)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_printing(self, text):
        process = self.start(text)
        self.assertTrue(process.stdout.readline())
        return process

    def test_a_full_disk_keeps_the_earlier_file(self):
        for name in ("x.npy", "x.csv", "x.bin"):
            with self.subTest(name):
                (self.folder / name).write_text("earlier")
                done = self.run_graph(SAVES.replace("x.npy", name), status=3, limits={resource.RLIMIT_FSIZE: 4096})
                self.assertIn(f"cannot write '{name}'", done.stderr)
                self.assertEqual((self.folder / name).read_text(), "earlier")
        self.assertEqual(self.files(), ["graph.yaml", "x.bin", "x.csv", "x.npy"])

    def test_a_full_standard_output(self):
        graph = self.write("nodes: [print: hello]")
        for arguments in (["run", graph], ["plan", graph], ["run", graph, "--json", "-"], ["kernels"], ["--help"]):
            with self.subTest(arguments), open("/dev/full", "w") as full:
                self.assertIn("No space left", self.mudarun(*arguments, status=3, stdout=full).stderr)

    def test_a_closed_standard_output(self):
        graph = self.write("nodes: [print: hello]")
        for command in "run", "profile", "verify":
            with self.subTest(command):
                done = subprocess.run([MUDARUN, command, graph], cwd=self.folder, stderr=subprocess.PIPE, text=True,
                                      preexec_fn=lambda: os.close(1))
                self.assertEqual(done.returncode, 3)
                self.assertIn("cannot write to standard output", done.stderr)

    def test_a_report_never_replaces_the_graph_file(self):
        self.assertIn("is the graph file", self.run_graph("nodes: []", "--json", "./graph.yaml", status=2).stderr)
        self.assertIn("only --json takes '-'", self.mudarun("bench", "graph.yaml", "--csv", "-", status=2).stderr)
        self.assertEqual((self.files(), (self.folder / "graph.yaml").read_text()), (["graph.yaml"], "nodes: []"))

    def test_an_unwritable_folder_is_refused_before_the_run(self):
        (self.folder / "taken").touch()
        done = self.run_graph(SAVES.replace("[]", "[print: started]"), "--out-dir", "taken/out", status=3)
        self.assertIn("cannot write 'taken/out/x.npy'", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_a_report_with_nowhere_to_go_is_refused_before_the_work(self):
        (self.folder / "taken").touch()
        graph = self.write("nodes: [print: started]")
        for command, option, name in (("run", "--json", "a.json"), ("bench", "--csv", "a.csv"),
                                      ("bench", "--plot", "a.svg"), ("profile", "--trace", "a.json")):
            with self.subTest(command=command, option=option):
                done = self.mudarun(command, graph, option, f"taken/{name}", status=3)
                self.assertIn(f"cannot write 'taken/{name}'", done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_folder_in_place_of_the_file(self):
        (self.folder / "x.npy").mkdir()
        self.assertIn("cannot write 'x.npy'", self.run_graph(SAVES, status=3).stderr)

    def test_a_closed_pipe_ends_the_run(self):
        for key in ("nodes", "run"):
            with self.subTest(key):
                process = self.start_printing(key + ": [{repeat: 1e12, do: [print: again]}]")
                process.stdout.close()
                self.assertEqual(process.wait(60), 3)
                self.assertIn("Broken pipe", process.stderr.read())

    def test_a_signal_in_the_middle_of_saving(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            with self.subTest(number):
                process = self.start_printing(SAVES_FOR_EVER)
                time.sleep(0.02)
                process.send_signal(number)
                process.communicate(timeout=60)
                saved = np.load(self.folder / "x.npy")
                self.assertTrue(saved.size == 1000000 and (saved == saved[0]).all())
                if number != signal.SIGKILL:
                    # A shell stops its own loop only for a child that died of the signal.
                    self.assertEqual(process.returncode, -number)
                    self.assertEqual(self.files(), ["graph.yaml", "x.npy"])

    def test_a_signal_in_the_middle_of_compiling(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        # A compiler that says when it has started, and lasts as long as its folder does.
        compiler = self.folder / self.write('#!/bin/sh\n: >started\nwhile [ -e "$1" ]; do sleep 0.05; done\n', "slow")
        compiler.chmod(0o755)
        process = self.start("kernels: {f: {kind: host, code: 'void f() {}'}}\nnodes: [kernel: f()]",
                             {**os.environ, "TMPDIR": str(scratch), "CXX": str(compiler)})
        while not (self.folder / "started").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        self.assertEqual(process.wait(60), -signal.SIGTERM)
        self.assertEqual(list(scratch.iterdir()), [])

    def test_a_driver_that_is_too_old(self):
        if not compiles_cuda():
            self.skipTest("built without CUDA")
        source = self.write('extern "C" int cuDriverGetVersion(int* found) { *found = 12040; return 0; }', "old.cpp")
        subprocess.run(["c++", "-shared", "-fPIC", source, "-o", "libcuda.so.1"], cwd=self.folder, check=True)
        paths = filter(None, [str(self.folder), os.environ.get("LD_LIBRARY_PATH")])
        env = {**os.environ, "LD_LIBRARY_PATH": ":".join(paths)}
        cause = "the NVIDIA driver is too old: it has CUDA 12.4, and mudarun needs 13.0"
        graph = self.write(SAVES)
        self.assertIn(cause, self.mudarun("--version", env=env).stdout)
        self.assertIn(cause, self.mudarun(graph, "--device", "cuda", status=NEEDS_GPU, env=env).stderr)
        self.assertIn("running on the CPU: " + cause, self.mudarun(graph, env=env).stderr)

    def test_a_cache_that_cannot_be_written(self):
        if not compiles_cuda():
            self.skipTest("built without CUDA")
        (self.folder / "taken").touch()
        graph = self.write('kernels: {k: {code: "__global__ void k() {}"}}\nnodes: [{kernel: k(), threads: 1}]')
        done = self.mudarun("check", graph, env={**os.environ, "MUDARUN_CACHE": str(self.folder / "taken" / "cache")})
        self.assertIn("MUDARUN_CACHE", done.stderr)


class OnGpu(DeviceTest):
    device = "cuda"

    def test_memory_running_out_keeps_the_earlier_file(self):
        (self.folder / "x.npy").write_text("earlier")
        buffers = "buffers: {x: {shape: 4, save: x.npy}, "
        for text in (buffers + "y: {shape: 1e12}}\nnodes: []",
                     buffers + "}\nrun: [{resize: x, shape: 1e12}]",
                     buffers + "}\nnodes: [{compute: 'x[0] = sort(reshape(uniform(1, 1e12), 1e6, 1e6))[0, 0]'}]"):
            with self.subTest(text):
                self.assertIn("free GPU memory", self.call(text, status=2).stderr)
                self.assertEqual((self.folder / "x.npy").read_text(), "earlier")
