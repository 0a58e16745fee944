"""The options of `run`, its files, and what it says of expectations."""

import json
import os

import numpy as np

from end_to_end import ProgramTest

DOUBLES = """
    params:
      n: 3
      twice: 2 * n
    buffers:
      x: {shape: n, init: arange(n)}
    nodes:
      - compute: x *= 2
      - print: "{twice} {x}"
"""


class Options(ProgramTest):
    def test_set_reaches_derived_params_and_shapes(self):
        self.assertEqual(self.run_graph(DOUBLES, "--set", "n=2").stdout, "4 [0, 2]\n")

    def test_set_suggests_the_param(self):
        self.assertIn("did you mean 'twice'", self.run_graph(DOUBLES, "--set", "twic=2", status=2).stderr)

    def test_load_replaces_init_and_save_writes_the_result(self):
        np.save(self.folder / "in.npy", np.array([5, 6, 7], ">i2"))
        self.run_graph(DOUBLES, "--load", "x=in.npy", "--save", "x=out.npy")
        self.assertEqual(np.load(self.folder / "out.npy").tolist(), [10, 12, 14])

    def test_load_must_agree_with_a_stated_shape(self):
        np.save(self.folder / "in.npy", np.zeros(4))
        self.assertRegex(self.run_graph(DOUBLES, "--load", "x=in.npy", status=2).stderr, r"\[4\].*\[3\]|\[3\].*\[4\]")

    def test_print_follows_the_graphs_own_prints(self):
        self.assertEqual(self.run_graph(DOUBLES, "--print", "sum(x)", "--print", "-n").stdout, "6 [0, 2, 4]\n6\n-3\n")

    def test_print_keeps_every_digit_of_a_constant(self):
        self.assertEqual(self.run_graph("nodes: []", "--print", "2 ** 64").stdout, f"{2 ** 64}\n")

    def test_json_has_standard_output_to_itself(self):
        done = self.run_graph(DOUBLES, "--json", "-")
        self.assertEqual(json.loads(done.stdout)["buffers"]["x"], {"type": "f32", "shape": [3], "capacity": 3})
        self.assertIn("6 [0, 2, 4]", done.stderr)

    def test_quiet_leaves_only_results(self):
        self.assertEqual(self.run_graph(DOUBLES, "-q").stderr, "")


class Files(ProgramTest):
    def test_reads_beside_the_graph_and_writes_under_out_dir(self):
        graph = self.write("buffers: {x: {load: données 1.csv, save: é/$(x) y.csv}}\nnodes: []", "my café/g.yaml")
        self.write("1.5,2\n", "my café/données 1.csv")
        self.mudarun(graph, "--device", "cpu", "--out-dir", "out", "--save", "x=here.npy",
                     env={**os.environ, "LC_ALL": "de_DE.UTF-8"})
        self.assertEqual((self.folder / "out/é/$(x) y.csv").read_text().split(), ["1.5", "2"])
        self.assertEqual(np.load(self.folder / "here.npy").tolist(), [1.5, 2])

    def test_saves_when_an_expectation_fails_but_not_when_the_run_does(self):
        buffers = "buffers: {x: {shape: 2, save: x.npy}, i: {type: i32, init: 2}}\n"
        self.run_graph(buffers + "nodes: [compute: 'x[i] = 1']", status=3)
        self.assertFalse((self.folder / "x.npy").exists())
        self.run_graph(buffers + "nodes: []\nexpect: [x == 1]", status=1)
        self.assertTrue((self.folder / "x.npy").exists())

    def test_the_graph_file_as_editors_save_it(self):
        text = "params:\n  a: 2  \nnodes:\n  - print: 'é {a}'\t\n"
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            for newline in ("\n", "\r\n"):
                with self.subTest(encoding=encoding, newline=newline):
                    (self.folder / "g.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
                    self.assertEqual(self.mudarun("g.yaml", "--device", "cpu").stdout, "é 2\n")


class Expectations(ProgramTest):
    def complaint(self, expectation):
        text = f"buffers:\n  x: {{shape: [2, 3], init: [[0, 1, 2], [3, 9, 5]]}}\nnodes: []\nexpect:\n  - {expectation}"
        return self.run_graph(text, status=1).stderr.splitlines()[0]

    def test_a_comparison_gives_the_count_the_worst_index_and_both_sides(self):
        self.assertEqual(self.complaint("x < 4"), "graph.yaml:5:5: expectation 'x < 4' failed at 2 of 6 elements; "
                                                  "the worst is [1, 1]: the left side is 9 and the right 4")

    def test_a_tolerance_counts_only_what_lies_beyond_it(self):
        self.assertEqual(self.complaint("{value: x, equals: 2, atol: 2}"),
                         "graph.yaml:5:5: expectation 'x equals 2' failed at 2 of 6 elements; "
                         "the worst is [1, 1]: it is 9, not 2")
