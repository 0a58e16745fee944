import json
import os
import xml.etree.ElementTree as ElementTree
from unittest import mock

from end_to_end import GRAPHS, ProgramTest, compiles_cuda

SVG = "{http://www.w3.org/2000/svg}"

GROUPED = """
    buffers: {x: {shape: 4}, y: {like: x}, flag: {type: bool}}
    nodes:
      - group: prepare
        do:
          - {name: first, fill: x, value: 1}
          - {name: second, compute: x += 1}
      - if: flag
        then: [{name: taken, copy: x, to: y}]
        else: [{name: other, fill: y, value: 2}]
      - {repeat: 0, do: []}
      - {name: last, fill: x, value: 0}
    """


class Dot(ProgramTest):
    def call(self, graph, *options, status=0):
        """`graph` is a path, or the text of a file."""
        return self.mudarun("dot", self.write(graph) if isinstance(graph, str) else graph, *options, status=status)

    def draw(self, graph, *options):
        """The texts of the picture's nodes, edges and clusters."""
        self.assertEqual(self.call(graph, "-o", "out.svg", *options).stderr, "")
        parts = {"node": [], "edge": [], "cluster": []}
        for group in ElementTree.parse(self.folder / "out.svg").iter(SVG + "g"):
            texts = [text.text.replace("\xa0", " ").strip() for text in group.findall(SVG + "text")]
            parts.get(group.get("class"), []).append(texts)
        return parts

    def test_every_example_renders_without_a_warning(self):
        for example in sorted(GRAPHS.rglob("*.yaml")):
            if "\nkernels:" in example.read_text() and not compiles_cuda():
                continue
            for options in (["--mode", "graph"], ["--mode", "optimized"], ["--collapse", "--no-buffers"]):
                with self.subTest(example=example.name, options=options):
                    self.assertTrue(0 < len(self.draw(example, *options)["node"]) < 100)

    def test_any_name_stays_text(self):
        for name in ['a "b" <c> | {d} \\ é ü 名', "\\N \\G \\l \\n \\\\", "&amp; &#65; <b>x</b>", "]", "ends in \\"]:
            nodes = [{"group": name, "do": [{"name": name + "!", "fill": "x", "value": 1}]}]
            graph = json.dumps({"buffers": {"x": {}}, "graphs": {name: nodes}, "run": [{"launch": name}]},
                               ensure_ascii=False)
            with self.subTest(name=name):
                parts = self.draw(graph, "--no-buffers")
                self.assertEqual(parts["cluster"], [[name, "graph"], [name]])
                self.assertEqual(parts["node"], [[name + "!", "fill x with 1"]])
                self.assertEqual(self.draw(graph, "--no-buffers", "--collapse")["node"], [[name, f"• {name}!"]])

    def test_nodes_tell_reads_from_writes_and_edges_name_their_buffer(self):
        parts = self.draw(GROUPED)
        self.assertIn(["taken", "copy x to y", "reads x", "writes y"], parts["node"])
        self.assertIn(["buffers", "x: f32[4]", "y: f32[4]", "flag: bool"], parts["node"])
        self.assertEqual(parts["edge"], [["x"]] * 3)
        self.assertCountEqual([texts[0] for texts in parts["cluster"]],
                              ["main", "prepare", "if flag", "then", "else", "repeat 0 times"])

    def test_collapse_lists_a_group_in_one_box(self):
        self.assertIn(["prepare", "• first", "• second"], self.draw(GROUPED, "--collapse", "--no-buffers")["node"])

    def test_unrolled_loops_fold(self):
        parts = self.draw("""
            buffers: {u: {shape: [50, 41]}}
            nodes:
              - repeat: 50
                as: i
                do:
                  - {fill: "u[i, 0]", value: 1}
                  - {repeat: 40, as: j, do: [{compute: "u[i, j + 1] = 2 * u[i, j]"}]}
            """, "--no-buffers")
        self.assertEqual([texts[0] for texts in parts["cluster"]], ["main", "50 independent passes", "40 passes"])
        self.assertEqual(len(parts["node"]), 2)

    def test_a_long_written_out_graph_folds(self):
        rows = "".join(f"  - {{fill: 'u[{row}]', value: {row}}}\n" for row in range(3000))
        parts = self.draw("buffers: {u: {shape: [3000, 2]}}\nnodes:\n" + rows, "--no-buffers")
        self.assertEqual((parts["cluster"][1][0], len(parts["node"])), ("3000 independent like this", 1))

    def test_a_large_graph_with_no_pattern_says_what_it_leaves_out(self):
        graph = {"buffers": {f"x{i}": {} for i in range(300)},
                 "nodes": [{"fill": f"x{i}", "value": 1} for i in range(300)]}
        self.assertIn(["and 101 more nodes"], self.draw(json.dumps(graph))["node"])

    def test_a_fused_kernel_lists_its_written_nodes(self):
        nodes = self.draw("""
            buffers: {x: {shape: 1000}, y: {like: x}}
            nodes:
              - {name: twice, compute: y = 2 * x}
              - {name: more, compute: y += 1}
            """, "--mode", "optimized", "--no-buffers")["node"]
        self.assertEqual(nodes, [["fused", "twice", "y = 2 * x", "more", "y += 1"]])

    def test_events_and_spawns_link_graphs(self):
        self.assertEqual(self.call(GRAPHS / "streams.yaml").stdout.count("style=dotted"), 2)
        self.assertEqual(self.call(GRAPHS / "collatz.yaml").stdout.count("style=dotted"), 1)

    def test_one_graph_can_be_chosen(self):
        self.assertEqual(self.draw(GRAPHS / "streams.yaml", "--graph", "consume")["cluster"], [["consume", "graph"]])
        self.assertEqual(self.call(GRAPHS / "streams.yaml", "--graph", "consum", status=2).stderr,
                         "mudarun: unknown graph 'consum'; did you mean 'consume'?\n")

    def test_a_style_reaches_its_kind_alone(self):
        source = self.call(GROUPED, "--style", "copy=fillcolor=gold,style=filled,dashed").stdout
        styled = [line for line in source.splitlines() if 'fillcolor="gold" style="filled,dashed"' in line]
        self.assertEqual(["taken" in line for line in styled], [True])
        self.assertIn("did you mean 'copy'?", self.call(GROUPED, "--style", "cpy=color=red", status=2).stderr)
        self.assertIn("as in copy=fillcolor=gold", self.call(GROUPED, "--style", "copy=red", status=2).stderr)

    def test_the_name_chooses_the_format(self):
        for name, start in [("a b.PNG", b"\x89PNG"), ("new/a.pdf", b"%PDF"), ("a.dot", b"digraph")]:
            self.call(GROUPED, "-o", name)
            self.assertTrue((self.folder / name).read_bytes().startswith(start), name)
        self.assertIn("must end in .dot, .svg, .png or .pdf", self.call(GROUPED, "-o", "a.bmp", status=2).stderr)

    def test_missing_graphviz_is_named_and_leaves_the_old_picture(self):
        (self.folder / "out.svg").write_text("old")
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("install the package graphviz", self.call(GROUPED, "-o", "out.svg", status=3).stderr)
            self.call(GROUPED, "-o", "out.dot")
        self.assertEqual((self.folder / "out.svg").read_text(), "old")

    def test_run_draws_what_it_runs(self):
        self.run_graph(GROUPED, "--dot", "out.dot")
        self.assertEqual((self.folder / "out.dot").read_text("utf-8"), self.call(GROUPED, "--mode", "optimized").stdout)
