import json
import re

from end_to_end import GRAPHS, DeviceTest

DIAMOND = """
    buffers:
      x: {shape: 2e6, save: x.npy}
      y: {like: x}
      small: {shape: 8}
      total: {}
    nodes:
      - {name: start, fill: x, value: 1}
      - {name: "heavy \\"é\\"", compute: y = sin(exp(x))}
      - {name: light, compute: "small = x[:8] + x[1:9]"}
      - {name: end, compute: "total = sum(y) + small[0]"}
      - {name: say, print: "total is {total}"}
"""
HEAVY = 'heavy "é"'


class Profile(DeviceTest):
    command = ["profile"]

    def nodes(self, graph, *options):
        return {node["name"]: node for node in self.report(graph, *options)["graphs"][0]["nodes"]}

    def test_each_node_has_its_time_and_bytes(self):
        for mode in "stream", "graph":
            nodes = self.nodes(DIAMOND, "--mode", mode)
            self.assertEqual({name: node["calls"] for name, node in nodes.items()},
                             dict.fromkeys(["start", HEAVY, "light", "end", "say"], 1))
            self.assertTrue(all(node["total_us"] > 0 for node in nodes.values()))
            self.assertAlmostEqual(sum(node["share"] for node in nodes.values()), 1)
            self.assertEqual([nodes[name]["bytes"] for name in ("start", HEAVY, "light")], [8e6, 16e6, (8 + 9) * 4])
            self.assertEqual([name for name, node in nodes.items() if not node["critical"]], ["light"])

    def test_calls_count_the_passes_that_run(self):
        for mode in "stream", "graph":
            nodes = self.nodes("""
                buffers: {i: {type: i32}, j: {type: i32}, k: {type: i32}}
                graphs:
                  main:
                    - {repeat: 3, do: [{name: thrice, compute: j += 1}]}
                    - {while: i < 7, do: [{name: pass, compute: i += 1}]}
                    - {if: i == 7, then: [{name: taken, compute: j += 1}], else: [{name: left, compute: j -= 1}]}
                    - spawn: again
                  again:
                    - {name: spawned, compute: k += 1}
                    - {spawn: again, when: k < 4}
                run: [launch: main]
            """, "--mode", mode)
            self.assertEqual([nodes[name]["calls"] for name in ("thrice", "pass", "taken", "left", "spawned")],
                             [3, 7, 1, 0, 4])

    def test_a_library_call_is_one_call(self):
        for mode in "stream", "graph":
            nodes = self.nodes("""
                buffers: {x: {shape: 1e5, init: uniform(1)}, y: {like: x}}
                nodes: [{repeat: 2, do: [{name: order, kernel: "sort(x, y)"}]}]
            """, "--mode", mode)
            self.assertEqual(nodes["order"]["calls"], 2)

    def test_fused_nodes_keep_their_names(self):
        names = " ".join(self.nodes(DIAMOND, "--mode", "optimized"))
        for name in "start", HEAVY, "light", "end":
            self.assertIn(name, names)

    def test_the_parts_of_a_node_are_one_call_and_the_drawing_adds_up(self):
        graph = """
            buffers: {x: {shape: 2e4, init: uniform(1)}, y: {like: x}}
            nodes:
              - repeat: 6
                do:
                  - {name: scale, compute: "x = x - mean(x); x = x / max(x); x = x + sum(x); x = x / max(x)"}
                  - {name: order, kernel: "sort(x, y)"}
        """
        for mode in "graph", "optimized":
            self.assertEqual(self.nodes(graph, "--mode", mode, "--dot", "time.dot")["scale"]["calls"], 6)
            drawing = (self.folder / "time.dot").read_text()
            self.assertAlmostEqual(sum(map(float, re.findall(r"([\d.]+)% of the time", drawing))), 100, delta=1)
            self.assertEqual(re.findall(r"(\d+) passes", drawing), ["6"] if mode == "optimized" else [])

    def test_the_trace_keeps_the_order_and_the_run_is_silent(self):
        done = self.call(DIAMOND, "--trace", "trace.json", "--dot", "time.dot")
        self.assertNotIn("total is", done.stdout)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["graph.yaml", "time.dot", "trace.json"])
        self.assertIn("%", (self.folder / "time.dot").read_text())
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        spans = {event["name"]: event for event in events if event["ph"] == "X"}
        self.assertEqual(spans["start"]["ts"], 0)
        self.assertLessEqual(spans[HEAVY]["ts"] + spans[HEAVY]["dur"], spans["end"]["ts"] + 0.01)

    def test_each_launched_graph_is_profiled(self):
        graph = """
            buffers: {x: {shape: 4}}
            graphs: {a: [{fill: x, value: 1}], b: [{compute: x += 1}], unused: [{compute: x += 2}]}
            run: [launch: a, launch: b, launch: a]
        """
        self.assertEqual([(each["name"], each["nodes"][0]["calls"]) for each in self.report(graph)["graphs"]],
                         [("a", 1), ("b", 1)])
        self.assertIn("never launches graph 'unused'", self.call(graph, "--graph", "unused", status=2).stderr)


class ProfileOnGpu(Profile):
    device = "cuda"

    def test_independent_kernels_overlap_in_a_graph(self):
        graph = """
            buffers: {x: {}, y: {}}
            kernels:
              spin: {code: "__global__ void spin(float* x) { for (auto t = clock64() + 2e6; clock64() < t;) *x = 1; }"}
            nodes: [{kernel: spin(x), threads: 1, name: a}, {kernel: spin(y), threads: 1, name: b}]
        """
        for mode, overlaps in ("graph", True), ("stream", False):
            profile = self.report(graph, "--mode", mode)["graphs"][0]
            self.assertEqual(profile["total_us"] < 0.75 * sum(node["total_us"] for node in profile["nodes"]), overlaps)

    def test_waiting_after_an_early_start_is_not_counted(self):
        profile = self.report(GRAPHS / "bench/chain.yaml", "--mode", "optimized")["graphs"][0]
        self.assertLessEqual(profile["critical_us"], 1.001 * profile["total_us"])
