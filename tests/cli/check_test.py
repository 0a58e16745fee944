"""`check`, `plan`, and the words that choose a command."""

import json

from end_to_end import ProgramTest

EMPTY = "description:\nparams: {a: 1, n: 2}\nnodes: []"


class Check(ProgramTest):
    def check(self, text, status=0):
        done = self.mudarun("check", self.write("buffers: {x: {}}\n" + text), "--json", "-", status=status)
        return json.loads(done.stdout)

    def test_the_report_tells_a_sound_file_from_a_faulty_one(self):
        self.assertEqual(self.check("nodes: []"), {"version": 1, "ok": True, "needs_gpu": False})
        report = self.check("nodes: [compute: x = y]", status=2)
        self.assertFalse(report["ok"])
        self.assertIn("graph.yaml:2:", report["error"])

    def test_a_fault_in_a_late_pass_is_found(self):
        text = "run: [{repeat: 2001, as: i, do: [compute: 'x = arange(2000)[i]']}]"
        self.assertIn("2000", self.check(text, status=2)["error"].splitlines()[0])

    def test_a_file_that_the_run_will_miss_is_found(self):
        for text in ("nodes: [{repeat: 2, do: [{load: x, from: gone.npy}]}]",
                     "run: [{repeat: 9999, as: i, do: [{if: x > 0, then: [compute: x += 1, compute: x -= 2]}]},"
                     " {repeat: 2, do: [{load: x, from: gone.npy}]}]",
                     "run: [{until: x > 0, do: [{load: x, from: gone.npy}]}]",
                     "params: {n: 1, name: {text: gone}}\nrun: [set: {n: i32(x)}, launch: g]\n"
                     "graphs: {g: [compute: x = sum(arange(n)), {load: x, from: '{name}.npy'}]}",
                     "nodes: []\nexpect: [{value: x, file: gone.npy}]"):
            with self.subTest(text):
                self.assertIn("cannot read 'gone.npy'", self.check(text, status=2)["error"])

    def test_a_path_is_followed_through_the_passes_of_a_loop(self):
        for number in range(0, 198, 2):
            self.write("1", f"in{number:03d}.csv")
        for text in ("nodes: [{repeat: 'range(0, 200, 2)', as: k, do: [{load: x, from: 'in{k:03d}.csv'}]}]",
                     "nodes: [{repeat: 100, as: k, do: [call: read(k)]}]",
                     "nodes: [{repeat: 10, as: j, do: [{repeat: 10, as: k, do: [call: read(10 * j + k)]}]}]",
                     "nodes: [{repeat: 100, as: k, do: [call: 'read([0, 1, 2, 3, 4, 5, 6, 7, 8, 99][k % 10])']}]",
                     "run: [{repeat: 100, as: k, do: [call: read(k)]}]"):
            with self.subTest(text):
                graphs = "graphs: {read(i): [{load: x, from: 'in{2 * i:03d}.csv'}]}\n"
                self.assertIn("cannot read 'in198.csv'", self.check(graphs + text, status=2)["error"])

    def test_a_path_that_buffers_decide_is_left_to_the_run(self):
        self.write("5", "in7.csv")
        for path in ("in{n}.csv", "in{size(y)}.csv", "{name}.csv"):
            with self.subTest(path):
                self.run_graph(f"""
                    params: {{n: 2, name: {{text: 'in{{n}}'}}}}
                    buffers: {{x: {{}}, y: {{shape: 2}}, count: {{type: i32, init: 7}}}}
                    run: [set: {{n: count}}, {{resize: y, shape: n}}, {{load: x, from: '{path}'}}]
                    expect: [x == 5]
                    """)

    def test_a_file_that_the_run_writes_or_may_not_read_need_not_exist(self):
        for text in ("nodes: [{save: x, to: a.npy}, {load: x, from: a.npy}]",
                     "nodes: [{save: x, to: 'a{x}.npy'}]\nexpect: [{value: x, file: a0.npy}]",
                     "kernels: {w: {kind: host, code: 'void w() {}'}}\nnodes: [kernel: w(), {load: x, from: a.npy}]",
                     "nodes: [{repeat: 1001, as: k, do: [{save: x, to: 'a{k}.npy'}]}, {load: x, from: a1000.npy}]",
                     "params: {s: 1}\ngraphs: {g: [{repeat: 67, as: k, do: [{save: x, to: 'a{k * s % 66}.npy'}]}]}\n"
                     "run: [set: {s: 2}, launch: g, set: {s: 1}, launch: g, {load: x, from: a1.npy}]",
                     "params: {dump: 0}\ngraphs: {g: [{if: dump, then: [{save: x, to: a.npy}]}]}\n"
                     "run: [set: {dump: i32(x) + 1}, launch: g, {load: x, from: a.npy}]",
                     "params: {n: 1, a: {text: a.npy}}\ngraphs: {g: [{save: arange(n), to: '{a}'}]}\n"
                     "run: [set: {n: i32(x)}, launch: g]",
                     "graphs: {g: [{load: x, from: a.npy}]}\nrun: [build: g]",
                     "nodes: [{if: x > 0, then: [{load: x, from: a.npy}]}]",
                     "graphs: {g: [{load: x, from: a.npy}]}\nrun: [{while: x > 0, do: [launch: g]}]"):
            with self.subTest(text):
                self.assertTrue(self.check(text)["ok"])


class Plan(ProgramTest):
    def test_the_parts_of_a_node_and_their_scratch_have_names_of_their_own(self):
        graph = self.write("""
            buffers: {x: {shape: 1e5}}
            nodes: [{name: scale, compute: "x = x - mean(x); x = x / max(x)"}]
        """)
        plan = json.loads(self.mudarun("plan", graph, "--mode", "optimised", "--json", "-").stdout)["graphs"][0]
        self.assertEqual([node["name"] for node in plan["nodes"]], ["scale", "scale #2", "scale #3"])
        self.assertEqual([(edge["from"], edge["to"]) for edge in plan["edges"]],
                         [("scale", "scale #2"), ("scale #2", "scale #3")])
        self.assertEqual(plan["nodes"][2]["reads"], ["x", "scratch#2"])

    def test_a_loop_is_not_unrolled_for_a_counter_that_may_wrap_with_its_result(self):
        graph = self.write("""
            buffers: {x: {type: u32}}
            nodes: [{repeat: 2e6, as: k, do: [{if: k > 0, then: [compute: x += k - 1]}]}]
        """)
        self.assertIn("repeat 2000000 times", self.mudarun("plan", graph).stdout)


class Words(ProgramTest):
    def test_help_is_a_command(self):
        self.assertEqual(self.mudarun("help").stdout, self.mudarun("--help").stdout)
        self.assertEqual(self.mudarun("help", "bench").stdout, self.mudarun("bench", "--help").stdout)

    def test_quiet_may_come_before_the_command(self):
        self.assertEqual(self.mudarun("-q", "plan", self.write(EMPTY)).stdout, "graph main: 0 nodes, 0 edges\n")

    def test_an_unknown_command_is_not_taken_for_a_file(self):
        self.assertIn("no command or file 'benchmark'", self.mudarun("benchmark", self.write(EMPTY), status=2).stderr)

    def test_a_fault_in_a_param_names_its_option(self):
        self.assertIn("repeat --set", self.run_graph(EMPTY, "--set", "a=2,n=3", status=2).stderr)
        self.assertRegex(self.mudarun("bench", "graph.yaml", "--sweep", "m=1", "-q", status=2).stderr, "^--sweep")
