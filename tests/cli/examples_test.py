"""The examples in graphs/ check their own results."""
import json

from end_to_end import GRAPHS, NEEDS_GPU, DeviceTest

EXAMPLES = sorted(GRAPHS.glob("*.yaml"))


class OnCpu(DeviceTest):
    def test_every_example_meets_its_expectations_in_every_mode(self):
        self.assertIn(GRAPHS / "heat.yaml", EXAMPLES)
        for example in EXAMPLES:
            if self.device == "cpu" and example.read_text().startswith("# needs: gpu"):
                with self.subTest(example=example.name):
                    self.call(example, status=NEEDS_GPU)
                continue
            for mode in ("stream", "graph", "optimized"):
                with self.subTest(example=example.name, mode=mode):
                    expectations = self.report(example, "--mode", mode)["expectations"]
                    self.assertTrue(expectations and all(each["ok"] for each in expectations))

    def test_frames_go_under_the_out_dir(self):
        self.call(GRAPHS / "wave.yaml", "--set", "frames=2", "--out-dir", "out")
        written = sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*.*"))
        self.assertEqual(written, ["out/wave/000.png", "out/wave/001.png"])

    def test_a_table_of_another_shape_can_be_standardized(self):
        self.write("a,b\n1,7\n3,7\n", "mine.csv")
        done = self.call(GRAPHS / "standardize.yaml", "--load", "samples=mine.csv", "--print", "scores")
        self.assertEqual(done.stdout.splitlines()[-1], "[[-1, 0], [1, 0]]")

    def test_chunks_have_no_edges_between_them(self):
        plan = self.mudarun("plan", GRAPHS / "chunks.yaml", "--json", "-").stdout
        edges = {(edge["from"], edge["to"]) for edge in json.loads(plan)["graphs"][0]["edges"]}
        steps = [("upload", "transform"), ("transform", "download")]
        self.assertEqual(edges, {(f"{a}[{i}]", f"{b}[{i}]") for a, b in steps for i in range(3)})


class OnGpu(OnCpu):
    device = "cuda"
