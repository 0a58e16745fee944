"""What `check` finds ahead, and what it must leave to the run."""
import os
import re
import unittest

import numpy as np

from end_to_end import ProgramTest

HEAD = """params: {k: 0, twice: 2 * k}
buffers: {count: {type: i32, init: 3}, x: {shape: 4}, y: {shape: 5}, z: {shape: 3}}
"""
UNKNOWN = ["{set: {k: count}}", "{repeat: 1e6, as: i, do: [{set: {k: k + i}}]}",
           "{if: count > 0, then: [{set: {k: 3}}]}",
           "{while: count < k, do: [{set: {k: k - 1}}]}", "{repeat: count, do: [{set: {k: k + 1}}]}",
           "{resize: z, shape: count + 2}"]


class Foresight(ProgramTest):
    def check(self, text, *options, status=0):
        return self.mudarun("check", self.write(HEAD + text), *options, status=status).stderr

    def lines(self, text):
        return [int(line) for line in re.findall(r"^graph.yaml:(\d+):", self.check(text, status=2), re.M)]

    def test_it_goes_on_after_what_only_the_run_can_tell(self):
        for step in UNKNOWN:
            with self.subTest(step=step):
                self.assertEqual(self.lines(f"run:\n  - {step}\n  - compute: x = y * k\n  - {{save: x, to: a.xyz}}"),
                                 [5, 6])

    def test_it_blames_nothing_that_the_run_may_make_right(self):
        for text in ["{set: {k: count}}, {compute: 'z = x[:k]'}, {compute: 'x[0] = max(y[2:twice - 1])'}",
                     "{resize: z, shape: count + 2}, {copy: z, to: y}, {swap: [z, y]}",
                     "{if: count > 0, then: [{resize: z, shape: 4}], else: [{free: x}]}, {copy: z, to: x}",
                     "{free: x}, {if: count > 0, then: [{alloc: x}]}, {compute: x += 1}",
                     "{set: {k: count}}, {if: k == 3, then: [{resize: z, shape: 4}]}, {copy: z, to: x}",
                     "{resize: z, shape: 20 * count}, {compute: 'x[0] = max(z[:size(z) // 50])'}",
                     "{resize: z, shape: count + 1}, {save: [x, z], to: columns.csv}",
                     "{if: count > 5, then: [{set: {k: k / 2}}]}, {compute: count >>= k}",
                     "{if: count > 5, then: [{alloc: z, shape: [2, 2]}]}, {resize: z, shape: 8}",
                     "{repeat: 6000, as: i, do: [compute: x += 1, {if: i == 5999, then: [free: x]}]}",
                     "{set: {k: count}}, {save: x, to: 'a{k}.npy'}, {load: x, from: a3.npy}"]:
            with self.subTest(text=text):
                self.assertNotIn("warning", self.run_graph(f"{HEAD}run: [{text}]").stderr)

    def test_a_step_that_a_guessed_value_guards_fails_no_file(self):
        for text in ["{repeat: 9, as: i, do: [{if: k < 2, then: [compute: 'x[i] = 1', set: {k: count}]}]}",
                     "clear: z, {repeat: count, as: i, do: [{if: i, then: [print: '{z[0]}']}, {resize: z, shape: 2}]}",
                     "{free: z}, {set: {k: count}}, {if: k == 0, then: [compute: z += 1]}",
                     "{clear: z}, {repeat: count - 3, do: [compute: x += max(z)]}",
                     "{repeat: 6000, as: i, do: [{if: count > 5, then: [compute: 'x[i // 5999 * i] = 1']}]}"]:
            with self.subTest(text=text):
                said = self.run_graph(f"{HEAD}run: [{text}]").stderr
                self.assertEqual(said.count("if this runs, it will fail"), 1, said)

    def test_a_fault_in_any_branch_fails_the_file_while_nothing_is_guessed(self):
        for before in "", "{repeat: 6000, as: i, do: [compute: x += i]}, ":
            self.check(f"run: [{before}{{if: count > 5, then: [compute: x = y]}}]", status=2)

    def test_files_are_looked_at_though_a_shape_is_in_doubt(self):
        self.run_graph(HEAD + "nodes: []", "--save", "all.npz")
        for step in ["{load: z, from: gone.npy}", "{load: z, from: 'all.npz:gone'}"]:
            with self.subTest(step=step):
                self.assertEqual(self.lines(f"run:\n  - {{resize: z, shape: count + 2}}\n  - {step}"), [5])

    def test_a_param_in_doubt_may_write_a_file_or_skip_its_load(self):
        for nodes in ["{if: k, then: [{save: x, to: a.npy}]}, {load: x, from: a.npy}",
                      "{repeat: 3 - k, as: i, do: [{load: x, from: gone.npy}, {compute: 'x[0] = sum(arange(i))'}]}",
                      "{save: x, to: a.csv}, {if: k, then: [{save: 'y[None]', to: a.csv}]},"
                      "{save: 'y[None]', to: a.csv, append: true}"]:
            with self.subTest(nodes=nodes):
                self.run_graph(f"{HEAD}graphs: {{g: [{nodes}]}}\nrun: [{{set: {{k: count}}}}, {{launch: g}}]")

    def test_the_last_pass_of_a_long_loop_is_checked(self):
        self.assertIn("99999",
                      self.check("run: [{repeat: 1e5, as: i, do: [{compute: 'x[i // 99999 * i] = 1'}]}]", status=2))

    def test_the_last_pass_settles_what_a_long_loop_sets(self):
        for branch in "", ", {if: i == 7, then: [compute: x += 1]}":
            loop = "{repeat: 1e5, as: i, do: [set: {k: i}%s]}" % branch
            self.assertIn("99999", self.check(f"run: [{loop}, {{compute: 'x[k] = 1'}}]", status=2))

    def test_a_branch_that_only_later_passes_take_gets_a_warning(self):
        for loop in ["{while: count > 0, do: [compute: count -= 1, set: {k: k + 1}, {if: k % 3 == 0, then: [STEP]}]}",
                     "{repeat: 1e5, as: i, do: [{if: i % 50000 == 49000, then: [STEP]}]}"]:
            for step in ["{save: x, to: a.pgn}", "compute: x = y", "{load: x, from: none.npy}"]:
                with self.subTest(loop=loop, step=step):
                    said = self.check(f"run: [{loop.replace('STEP', step)}]")
                    self.assertEqual(said.count("if this runs, it will fail"), 1, said)
            self.assertNotIn("warning", self.check(f"run: [{loop.replace('STEP', 'compute: x += 1')}]"))
            switched_off = loop.replace("if: ", "if: size(x) > 9 and ").replace("STEP", "compute: x = y")
            self.assertNotIn("warning", self.check(f"run: [{switched_off}]"))

    def test_a_format_is_checked_where_the_file_cannot_be(self):
        for steps in ["{save: x, to: 'frame{count}'}", "{load: x, from: 'in{count}.npx'}",
                      "{save: 'outer(x, x)', to: a.vti}, {load: x, from: a.vti}"]:
            with self.subTest(steps):
                self.check(f"run: [{steps}]", status=2)

    def test_independent_errors_come_together(self):
        self.assertEqual(self.lines("nodes:\n  - fil: x\n  - compute: x +\n  - {fill: x}"), [4, 5, 6])
        self.assertEqual(self.lines("nodes:\n  - compute: x = w\n  - copy: x\n    to: y\n"
                                    "  - {load: x, from: none.npy}\n  - compute: x = y\nexpect:\n  - v == 1"),
                         [4, 6, 7, 8, 10])
        self.assertEqual(len(self.lines("nodes:\n" + "  - compute: x = y\n" * 30)), 20)

    def test_an_error_that_follows_from_another_is_left_out(self):
        self.assertEqual(self.lines("run:\n  - {resize: z, shape: -4}\n  - {copy: z, to: x}"), [4])
        self.assertEqual(self.lines("nodes:\n  - {repeat: 9, as: i, do: [{compute: 'x[i + 4] = 1'}]}"), [4])
        done = self.run_graph("buffers:\n  a: {load: none.npy}\n  b: {like: a, init: 'a[2]'}\n  c: {shape: -1}\n"
                              "nodes: []", status=2)
        self.assertEqual(re.findall(r"^graph.yaml:(\d+):", done.stderr, re.M), ["2", "4"])

    def test_files_are_looked_at_for_each_pass(self):
        for i in range(3):
            np.save(self.folder / f"in{i}.npy", np.zeros(4))
        for section in ("run", "nodes"):
            loop = section + ": [{repeat: %d, as: i, do: [{load: x, from: 'in{i}.npy'}]}]"
            self.check(loop % 3)
            self.assertIn("cannot read 'in3.npy'", self.check(loop % 50, status=2))
        self.assertIn("has shape [4], but [5]", self.check("nodes: []\nexpect: [{value: y, file: in0.npy}]", status=2))

    def test_a_file_is_exempt_only_if_the_run_writes_it_first(self):
        self.check("nodes: [{save: x, to: a.npz}, {load: x, from: './a.npz:x'}]")
        self.check("nodes: [{load: x, from: a.npz}, {save: x, to: a.npz}]", status=2)
        np.save(self.folder / "s0.npy", np.zeros(4))
        self.check("nodes: [{repeat: 50, as: i, do: [{load: x, from: 's{i}.npy'}, {save: x, to: 's{i + 1}.npy'}]}]")

    def test_a_node_that_may_never_run_gets_a_warning(self):
        for section in ("run", "nodes"):
            said = self.check(section + ": [{if: count > 5, then: [{load: x, from: none.npy}]}]")
            self.assertRegex(said, "warning: .*cannot read 'none.npy'")

    def test_a_save_onto_a_folder_is_found_before_the_run(self):
        (self.folder / "out/a.npy").mkdir(parents=True)
        graph = "nodes: [{print: started}, {save: x, to: a.npy}]"
        self.assertIn("it names a folder", self.check(graph, "--out-dir", "out", status=3))
        self.assertEqual(self.run_graph(HEAD + graph, "--out-dir", "out", status=3).stdout, "")

    @unittest.skipIf(os.geteuid() == 0, "root may write any file")
    def test_a_save_onto_a_read_only_file_is_found_before_the_run(self):
        (self.folder / "a.npy").touch(0o444)
        self.assertEqual(self.run_graph(HEAD + "nodes: [{print: started}]", "--save", "x=a.npy", status=3).stdout, "")

    def test_two_buffers_saved_to_one_file_get_a_warning(self):
        graph = "{params: {n: 1}, buffers: {a: {save: 'x{n}.npy'}, b: {save: x1.npy}}, nodes: []}"
        for command in ("check", "run"):
            self.assertRegex(self.mudarun(command, self.write(graph)).stderr, "warning: .*'a' is saved to 'x1.npy' too")

    def test_a_missing_colon_is_called_that(self):
        sound = ("params:\n  n: 4\nbuffers:\n  x:\n    shape: n\n  y: {like: x}\n"
                 "nodes:\n  - fill: x\n    value: 3\n  - print: hi\n")
        for colon in re.finditer(":", sound):
            with self.subTest(at=colon.start()):
                said = self.mudarun("check", self.write(sound[:colon.start()] + sound[colon.end():]), status=2).stderr
                self.assertRegex(said, f"^graph.yaml:{sound.count(chr(10), 0, colon.start()) + 1}:.*colon is missing")
