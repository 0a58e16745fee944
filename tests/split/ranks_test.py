"""Files with split buffers, on several processes under Open MPI."""
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np

from end_to_end import GRAPHS, MUDARUN, ROOT, SANITIZED, DeviceTest, ProgramTest

sys.path.append(str(ROOT / "tests/cases"))
from run_cases import MPIRUN, Runner, launcher  # noqa: E402

# Open MPI keeps memory until the process ends.
os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"

CASES = [ROOT / "tests/cases/ranks", GRAPHS / "vortex.yaml"]
COUNTING = """
    params: {steps: 3}
    buffers:
      u: {type: i64, shape: [10, 3], split: true, init: "reshape(arange(30), 10, 3)"}
      done: {type: i32}
    nodes:
      - repeat: steps
        do: [{compute: "u, done = u + roll(u, 1, 0), done + 1"}]
      - print: "{done} steps"
"""
ENDLESS = """
    buffers:
      u: {shape: [64, 64], split: true, init: 1, save: u.npy}
    nodes:
      - print: started
      - {while: sum(u) > 0, max: 1e12, do: [{compute: "u = roll(u, 1, 0)"}]}
"""


class RanksTest(DeviceTest):
    def command_on(self, count, *arguments):
        return [*launcher(count, self.device), MUDARUN, *arguments, "--device", self.device]

    def on_ranks(self, count, *arguments, status=0):
        return self.launch(self.command_on(count, *arguments), status)

    def launch(self, command, status):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr[:2000])
        return done

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


class OnCpu(DeviceTest):
    counts = (3,) if SANITIZED else (2, 3, 5)

    def test_the_cases_pass(self):
        for count in self.counts:
            modes = ("stream", "graph", "optimized") if count == self.counts[0] else ("optimized",)
            faults = Runner(MUDARUN, self.device, modes, count).faults(CASES)
            self.assertFalse([f"{case} on {count}: {fault}" for case, fault in faults.items() if fault])

    def assert_passes(self, case, count, seeds):
        command = [*launcher(count, self.device), MUDARUN.parent / "tests/mudarun_tests", "--no-colors",
                   f"--test-case=split_files_end_{case}"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900,
                              env={"MUDARUN_SEEDS": seeds, **os.environ})
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr)[-4000:])
        self.assertEqual(len(re.findall(r"test cases: +1 \| +1 passed", done.stdout)), count, done.stdout)

    def test_random_files_equal_one_process(self):
        for count in self.counts:
            self.assert_passes("on_the_gpu_*" if self.device == "cuda" else "as_*", count, f"{100 * count}:30")

    def test_generated_cuda_run_on_the_host_equals_one_process(self):
        if SANITIZED or self.device == "cuda":
            self.skipTest("the plain run on the CPU covers it")
        self.assert_passes("with_generated_*", 2, "3:2")


class OnGpu(OnCpu):
    device = "cuda"
    counts = (2,)


class Results(RanksTest):
    def test_everything_is_said_once(self):
        graph = self.write(COUNTING + "    expect: [u < 0]")
        done = self.on_ranks(3, graph, "--json", "run.json", "--print", "ranks", status=1)
        self.assertEqual(done.stdout, "3 steps\n3\n")
        self.assertEqual(done.stderr.count("failed at 30 of 30 elements"), 1)
        self.assertEqual(done.stderr.count("0 of 1 expectations hold"), 1)
        self.assertEqual(json.loads((self.folder / "run.json").read_text())["buffers"]["u"]["shape"], [10, 3])

    def test_a_file_without_split_runs_as_copies(self):
        done = self.on_ranks(2, self.write("nodes: [{print: '{rank} of {ranks}'}]"))
        self.assertEqual(done.stdout, "0 of 1\n0 of 1\n")

    def test_one_rank_may_have_to_build_again(self):
        self.on_ranks(2, self.write("""
            params: {k: 0}
            buffers: {u: {type: i32, shape: [4, 3], split: true, init: 1}}
            graphs: {step: [{compute: "u = roll(u, k, 1) + roll(u, 1, 0)"}]}
            run: [{launch: step}, {set: {k: rank}}, {launch: step}]
            expect: [u == 4]
        """))

    def test_saved_files_are_those_of_one_process(self):
        graph = self.write(COUNTING)
        formats = ("npy", "bin", "csv", "png", "safetensors")
        self.mudarun(graph, *(f"--save=u=one.{each}" for each in formats))
        self.on_ranks(4, graph, *(f"--save=u=four.{each}" for each in formats))
        for each in formats:
            self.assertEqual((self.folder / f"four.{each}").read_bytes(), (self.folder / f"one.{each}").read_bytes())
        self.assertEqual(len(self.files()), 1 + 2 * len(formats))

    def test_each_rank_loads_its_rows_of_any_layout(self):
        table = np.arange(30).reshape(10, 3) ** 2
        np.save(self.folder / "columns.npy", np.asfortranarray(table).astype(">i2"))
        np.savez_compressed(self.folder / "packed.npz", u=table)
        for source in ("columns.npy", "packed.npz:u"):
            self.on_ranks(3, self.write(COUNTING), "--set", "steps=0", "--load", f"u={source}", "--save", "u=u.npy")
            np.testing.assert_array_equal(np.load(self.folder / "u.npy"), table)

    def test_a_checkpoint_of_four_ranks_resumes_on_two(self):
        graph = self.write(COUNTING)
        self.mudarun(graph, "--set", "steps=6", "--save", "u=whole.npy")
        self.on_ranks(4, graph, "--save", "state.npz")
        self.assertEqual(self.on_ranks(2, graph, "--load", "state.npz", "--save", "u=resumed.npy").stdout, "6 steps\n")
        np.testing.assert_array_equal(np.load(self.folder / "resumed.npy"), np.load(self.folder / "whole.npy"))

    def test_bench_reports_once(self):
        done = self.on_ranks(2, "bench", self.write(COUNTING), "--budget", "0.05", "--json", "-")
        report = json.loads(done.stdout)
        self.assertEqual([result["mode"] for result in report["results"]], ["stream", "graph", "optimized"])
        self.assertTrue(report["device_name"].endswith(", 2 ranks"))

    def test_verbose_says_what_a_gather_costs(self):
        graph = self.write("buffers: {a: {shape: [64, 64], split: true}}\nnodes: [{compute: a = a.T + 1}]")
        said = self.on_ranks(2, graph, "-v").stderr
        self.assertIn("gathers rows of 'a': each time that it runs, rank 0 receives 8", said)


class ResultsOnGpu(Results):
    device = "cuda"


class Faults(RanksTest):
    def assert_said_once(self, done, words):
        self.assertEqual(done.stderr.count(words), 1, done.stderr)

    def two_commands(self, first, second, status=2):
        return self.launch([*self.command_on(1, *first), ":", *self.command_on(1, *second)[len(MPIRUN):]], status)

    def test_nothing_is_printed_or_saved_after_a_failure_on_another_rank(self):
        graph = self.write("""
            buffers:
              index: {type: i32, shape: 6, split: true, init: [0, 0, 0, 0, 0, 9]}
              table: {shape: 2}
              x: {shape: 6, split: true, save: end.npy}
            nodes:
              - compute: x = table[index]
              - print: too late
              - {save: x, to: x.npy}
              - assert: sum(x) > 5
        """)
        done = self.on_ranks(3, graph, "--json", "run.json", status=3)
        self.assertEqual(done.stdout, "")
        self.assert_said_once(done, "graph.yaml:")
        self.assertIn("graph.yaml:6:", done.stderr)
        self.assertEqual(self.files(), ["graph.yaml", "run.json"])
        self.assertFalse(json.loads((self.folder / "run.json").read_text())["ok"])

    def test_a_failure_ends_a_sweep_and_the_finished_runs_are_reported(self):
        graph = self.write("""
            params: {n: 4}
            buffers: {u: {shape: n, split: true, init: arange(n)}}
            nodes: [assert: max(u) != 2]
        """)
        for values, status, text in (("4,3,5", 1, "assertion is false"), ("4,-1,5", 2, "cannot be negative")):
            done = self.on_ranks(2, graph, "--sweep", f"n={values}", "--json", "run.json", status=status)
            self.assert_said_once(done, text)
            self.assertEqual([run["ok"] for run in json.loads((self.folder / "run.json").read_text())["results"]],
                             [True, False])

    def test_a_missing_file_and_a_bad_graph_are_named_once(self):
        self.assert_said_once(self.on_ranks(3, self.write(COUNTING), "--load", "u=gone.npy", status=2), "cannot read")
        self.assert_said_once(self.on_ranks(3, self.write(COUNTING + "    bufers: {}"), status=2), "graph.yaml:")

    def test_a_file_that_one_rank_lacks_ends_all(self):
        for folder in ("has", "lacks"):
            self.write("buffers: {x: {split: true, load: x.npy}}\nnodes: [{print: '{sum(x)}'}]", f"{folder}/graph.yaml")
        np.save(self.folder / "has/x.npy", np.ones(4))
        self.assert_said_once(self.two_commands(["has/graph.yaml"], ["lacks/graph.yaml"]), "cannot read")

    def test_different_files_and_params_are_refused(self):
        graph, other = self.write(COUNTING), self.write(COUNTING.replace("steps: 3", "steps: 4"), "other.yaml")
        self.assert_said_once(self.two_commands([graph], [other]), "different graph files")
        self.assert_said_once(self.two_commands([graph], [graph, "--set", "steps=5"]), "different params")

    def test_ranks_that_would_exchange_different_rows_are_refused(self):
        graph = self.write("buffers: {x: {shape: 8, split: true}}\nnodes: [{compute: 'x += x[rank]'}]")
        self.assert_said_once(self.on_ranks(2, graph, status=2), "would exchange different data")

    def test_ranks_that_come_to_differ_after_a_set_are_refused(self):
        graph = self.write("""
            params: {k: 0}
            buffers: {x: {shape: 8, split: true}}
            graphs: {step: [{compute: "x = roll(x, k) + sum(x)"}]}
            run: [{launch: step}, {set: {k: rank}}, {launch: step}]
        """)
        self.assert_said_once(self.on_ranks(2, graph, status=2), "would exchange different data")

    def test_ranks_that_would_launch_different_graphs_are_refused(self):
        graph = self.write("""
            buffers: {x: {shape: 8, split: true}}
            graphs: {turn: [{compute: "x = roll(x, 1)"}]}
            run: [{repeat: rank + 1, do: [{launch: turn}]}]
        """)
        self.assert_said_once(self.on_ranks(2, graph, status=2), "would exchange different data")

    def test_ranks_that_would_save_to_different_paths_are_refused(self):
        graph = self.write("buffers: {x: {shape: 8, split: true, save: 'x{rank}.npy'}}\nnodes: []")
        self.assert_said_once(self.on_ranks(2, graph, status=2), "save one file together")
        self.assertEqual(self.files(), ["graph.yaml"])

    def test_a_crash_in_users_code_on_two_ranks_is_said_once(self):
        graph = self.write("""
            kernels: {crash: {kind: host, code: "void crash(int rank) { if (rank > 0) __builtin_trap(); }"}}
            buffers: {x: {shape: 8, split: true}}
            nodes: [{kernel: crash(rank)}, {print: too late}]
        """)
        done = self.on_ranks(3, graph, status=3)
        self.assert_said_once(done, "crashed")
        self.assertEqual((done.stdout, done.stderr.count("interrupted")), ("", 0))

    def test_the_launcher_of_another_mpi_is_refused(self):
        done = self.mudarun(self.write(COUNTING), "--save", "u=u.npy", status=2,
                            env={**os.environ, "PMI_SIZE": "4", "PMI_RANK": "0"})
        self.assertIn("Open MPI's mpirun", done.stderr)
        self.assertEqual(self.files(), ["graph.yaml"])

    def test_missing_mpi_is_named(self):
        self.write("no library", "libmpi.so.40")
        paths = f"{self.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        launched = {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": "0", "LD_LIBRARY_PATH": paths}
        done = self.mudarun(self.write(COUNTING), status=3, env={**os.environ, **launched})
        self.assertIn("openmpi-bin", done.stderr)

    def test_a_signal_to_one_rank_ends_all(self):
        for number, status in ((signal.SIGINT, 130), (signal.SIGKILL, 137)):
            with self.subTest(number), subprocess.Popen(
                    self.command_on(3, self.write(ENDLESS)), cwd=self.folder, text=True,
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
                self.assertEqual(run.stdout.readline(), "started\n")
                ranks = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
                os.kill(int(ranks[-1]), number)
                errors = run.communicate(timeout=60)[1]
                self.assertEqual(run.returncode, status, errors)
                self.assertLessEqual(errors.count("interrupted"), 1)
                self.assertTrue(number == signal.SIGKILL or "interrupted" in errors)
                self.assertEqual(self.files(), ["graph.yaml"])


class FaultsOnGpu(Faults):
    device = "cuda"


class Plans(ProgramTest):
    def exchanges(self, graph):
        found = []
        for node in graph["nodes"]:
            found += node.get("exchanges", []) + (self.exchanges(node["body"]) if "body" in node else [])
        return found

    def plan(self, file, ranks, *options):
        done = self.mudarun("plan", file, "--ranks", str(ranks), "--json", "-", *options)
        return json.loads(done.stdout)["graphs"][0]

    def test_heat_exchanges_one_row_a_step_with_each_neighbour_however_many_ranks(self):
        for mode in ("graph", "optimized"):
            for ranks in (4, 1024):
                with self.subTest(mode=mode, ranks=ranks):
                    graph = self.plan(GRAPHS / "bench/heat.yaml", ranks, "--mode", mode, "--set", "m=16384")
                    self.assertEqual({each["kind"] for each in self.exchanges(graph)}, {"halo"})
                    self.assertEqual(graph["received_bytes"], 200 * 2 * 16384 * 4)
                    self.assertEqual(graph["sent_bytes"], graph["received_bytes"])

    def test_a_gather_moves_only_the_columns_that_are_read(self):
        for statement, columns in (("wall = u[:, 0]", 1), ("wall = u[:, at[0]]", 1), ("wall[:3] = u[at, 5]", 1),
                                   ("wall = u[::-1, 2:4] @ u[0, :2]", 2)):
            graph = self.plan(self.write(f"""
                buffers: {{u: {{shape: [800, 100], split: true}}, wall: {{shape: 800}}, at: {{type: i32, shape: 3}}}}
                nodes: [compute: "{statement}"]"""), 4)
            self.assertLessEqual(graph["received_bytes"], (600 * columns + 100) * 4, statement)

    def test_a_sweep_of_eight_steps_needs_one_exchange(self):
        graph = self.plan(GRAPHS / "bench/heat.yaml", 4, "--mode", "optimized", "--set", "m=16384", "--device", "cpu")
        self.assertEqual(len(self.exchanges(graph)), 200 // 8)

    def test_the_interior_does_not_wait_for_the_exchange(self):
        graph = self.plan(GRAPHS / "bench/heat.yaml", 4, "--mode", "optimized", "--set", "m=16384", "--set", "steps=8")
        interior = next(node["name"] for node in graph["nodes"] if node.get("steps") and "u" in node["reads"])
        self.assertTrue(self.exchanges(graph))
        self.assertEqual([edge for edge in graph["edges"] if edge["to"] == interior], [])

    def test_cg_needs_no_gather(self):
        kinds = {each["kind"] for each in self.exchanges(self.plan(GRAPHS / "bench/cg.yaml", 8, "--mode", "optimized"))}
        self.assertEqual(kinds, {"halo", "all-reduce"})

    def test_ordinary_formulas_move_at_most_a_few_rows(self):
        for formula in ("v = pad(u, 1, 'reflect')[2:, 1:-1]", "row = sum(pad(u, 1)[2:] ** 2)", "row = max(u, axis=0)",
                        "coarse = mean(reshape(u, (2048, 2, 2048, 2)), axis=(1, 3))", "coarse = u[::2, ::2]",
                        "v = repeat(repeat(coarse, 2, 0), 2, 1)", "row = u.T @ (u @ row)", "u[0] = u[1]",
                        "v = cumsum(u, axis=1) + sort(2 * u) + irfft(rfft(u))"):
            with self.subTest(formula):
                graph = self.write(f"""
                    buffers:
                      u: {{shape: [4096, 4096], split: true}}
                      v: {{like: u}}
                      coarse: {{like: u, shape: [2048, 2048]}}
                      row: {{shape: 4096}}
                    nodes: [{{compute: "{formula}"}}]
                """)
                self.assertLessEqual(self.plan(graph, 8)["received_bytes"], 4 * 4096 * 4)

    def test_text_and_drawing_show_the_bytes(self):
        for command in ("plan", "dot"):
            shown = self.mudarun(command, GRAPHS / "bench/heat.yaml", "--ranks", "4").stdout
            self.assertIn("halo of u with ranks 1, 3: sends 2", shown)
        self.mudarun("plan", GRAPHS / "bench/heat.yaml", "--ranks", "0", status=2)
