"""The Python package of the build, on NumPy's arrays."""
import gc
import os
import re
import signal
import subprocess
import sys
import threading
import time
import unittest
import weakref

import numpy as np

from end_to_end import GRAPHS, ROOT, ProgramTest
from python_package import ENVIRONMENT, SAXPY, import_package

ENDLESS = """
buffers: {x: {init: 1}, y: {}}
graphs: {spin: [{while: x > 0, max: 1e15, do: [compute: x *= 1]}], add: [compute: y += 1]}
run: [launch: spin]
"""


def setUpModule():
    global mudarun
    mudarun = import_package()


def loads(text, **options):
    return mudarun.loads(text, device="cpu", **options)


class Foreign:
    """An array of another library, which offers nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Arrays(unittest.TestCase):
    def test_they_are_used_in_place(self):
        for wrap in (np.asarray, Foreign):
            x, y = np.arange(9, dtype="f4")[1:], np.ones(8, "f4")
            program = loads(SAXPY, buffers={"x": wrap(x)})
            program.bind(y=wrap(y))
            program.set(a=0.5)
            program.launch()
            np.testing.assert_array_equal(y, 1 + x / 2)
            self.assertEqual(np.from_dlpack(program["y"]).ctypes.data, y.ctypes.data)
            self.assertEqual(program["x"].address, x.ctypes.data)

    def test_every_type_gives_its_buffer_a_type_and_shape(self):
        for dtype in ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"):
            for shape in ((), (0, 2), (2, 3)):
                with self.subTest(dtype=dtype, shape=shape):
                    x = np.arange(1, 1 + np.prod(shape, dtype=int)).reshape(shape).astype(dtype)
                    program = loads("{buffers: {x: {init: 0}, y: {like: x}}, nodes: [{copy: x, to: y}]}",
                                    buffers={"x": x})
                    program.run()
                    np.testing.assert_array_equal(program["y"].numpy(), x, strict=True)
                    if dtype != "?":
                        np.testing.assert_array_equal(np.from_dlpack(program["y"]), x, strict=True)

    def test_bf16_passes_between_programs_and_is_copied_as_f32(self):
        first = loads("{buffers: {x: {type: bf16, shape: 2, init: [1.5, -3]}}, nodes: []}")
        second = loads("{buffers: {x: {}}, nodes: [compute: x *= 2]}", buffers={"x": first["x"]})
        second.launch()
        np.testing.assert_array_equal(first["x"].numpy(), np.array([3, -6], "f4"), strict=True)

    def test_what_is_bound_lives_until_it_is_unbound(self):
        program = loads(SAXPY)
        x = np.full(8, 3, "f4")
        watch = weakref.ref(x)
        program.bind(x=x)
        del x
        program.launch()
        self.assertIsNotNone(watch())
        self.assertEqual(program["y"].numpy()[0], 16)
        program.bind(x=np.zeros(8, "f4"))
        self.assertIsNone(watch())

    def test_what_is_handed_out_outlives_the_program(self):
        program = loads(SAXPY, params={"n": 100_000}, buffers={"x": np.full(100_000, 3, "f4")})
        x, y, shared = program["x"], program["y"], np.from_dlpack(program["y"])
        program.run()
        program.close()
        del program
        gc.collect()
        self.assertEqual((x.numpy()[-1], np.from_dlpack(y)[-1]), (3, 16))
        del y
        self.assertEqual(shared[-1], 16)

    def test_a_capsule_that_nobody_takes_lets_its_array_go(self):
        array = loads(SAXPY)["y"]
        watch = weakref.ref(array)
        capsules = [array.__dlpack__(), array.__dlpack__(max_version=(1, 0))]
        del array
        self.assertIsNotNone(watch())
        capsules.clear()
        self.assertIsNone(watch())

    def test_read_only_stays_so_through_another_program(self):
        x = np.ones(8, "f4")
        x.flags.writeable = False
        program = loads(SAXPY, buffers={"x": x})
        with self.assertRaisesRegex(mudarun.Error, "read-only"):
            loads(SAXPY).bind(y=program["x"])


class BadInput(unittest.TestCase):
    def test_a_bad_array_is_refused_and_the_program_stays_usable(self):
        program = loads(SAXPY)
        room, frozen = np.zeros(16, "f4"), np.zeros(8, "f4")
        frozen.flags.writeable = False
        for arrays, message in [({"z": room[:8]}, "unknown buffer 'z'"),
                                ({"x": room}, r"the array is f32 \[16\], but the buffer is f32 \[8\]"),
                                ({"x": room[:8].reshape(2, 4)}, r"the array is f32 \[2, 4\]"),
                                ({"x": room[:8].view("i4")}, "the array is i32"),
                                ({"x": room[:8].astype(">f4")}, "cannot have the type >f4"),
                                ({"x": room[::2]}, "strided"),
                                ({"x": Foreign(room[::2])}, "strided"),
                                ({"x": room[7::-1]}, "strided"),
                                ({"x": room.view("u1")[1:33].view("f4")}, "not aligned"),
                                ({"x": [1.0] * 8}, "a list is no array"),
                                ({"x": None}, "no array"),
                                ({"y": frozen}, "writes 'y', which is bound to a read-only array"),
                                ({"x": room[:8], "y": room[4:12]}, "writes 'y', which overlaps 'x'")]:
            with self.subTest(message=message):
                with self.assertRaisesRegex(mudarun.Error, message):
                    program.bind(**arrays)
                with self.assertRaisesRegex(mudarun.Error, message):
                    loads(SAXPY, buffers=arrays)
        program.launch()
        self.assertEqual(program["y"].numpy()[0], 12)

    def test_errors_have_the_commands_status(self):
        for text, status in [("{nodes: [], expect: [1 > 2]}", 1), ("nodes: 3", 2),
                             ("{buffers: {x: {shape: 2}, i: {type: i32, init: 5}}, nodes: [compute: 'x[i] = 1']}", 3)]:
            with self.subTest(text=text), self.assertRaises(mudarun.Error) as caught:
                loads(text).run()
            self.assertEqual(caught.exception.status, status)

    def test_a_stream_must_be_one(self):
        with self.assertRaisesRegex(mudarun.Error, "neither a stream"):
            loads(SAXPY).launch("main", stream="default")

    def test_use_after_close_raises(self):
        with loads(SAXPY) as program:
            program.launch()
        for use in (program.launch, program.build, program.wait, program.run, lambda: program["x"],
                    lambda: program.set(a=1), lambda: program.bind(x=np.zeros(8, "f4"))):
            with self.assertRaisesRegex(mudarun.Error, "the program is closed"):
                use()
        program.close()

    def test_closing_reports_a_failure_that_no_wait_has(self):
        with self.assertRaisesRegex(mudarun.Error, "5"):
            with loads("{buffers: {y: {shape: 2}, i: {type: i32, init: 5}}, nodes: [compute: 'y[i] = 1']}") as program:
                program.launch()
        with self.assertRaisesRegex(mudarun.Error, "the program is closed"):
            program.wait()


class InTheProcess(ProgramTest):
    def test_a_checkpoint_that_cannot_fill_a_bound_buffer_says_so(self):
        np.savez(self.folder / "state.npz", x=np.ones(2))
        with self.assertWarnsRegex(UserWarning, "'x' is bound"):
            loads("{buffers: {x: {}}, nodes: []}", buffers={"x": np.zeros(2)},
                  options=["--load", self.folder / "state.npz"])

    def test_run_looks_at_its_files_before_it_starts(self):
        text = "{buffers: {x: {}}, nodes: [compute: x += 1], expect: [{value: x, file: one.npy}]}"
        program = mudarun.load(self.folder / self.write(text), device="cpu")
        with self.assertRaisesRegex(mudarun.Error, "one.npy"):
            program.run()
        np.save(self.folder / "one.npy", np.float32(1))
        program.run()

    def test_params_take_pythons_values(self):
        text = "params: {a: 0, name: {text: x}}\nbuffers: {y: {type: f64, save: '{name}.csv'}}\nnodes: [compute: y = a]"
        program = loads(text, params={"name": "first"}, options=["--out-dir", self.folder])
        for value in (True, -3, 1e300, 1e-7, float("inf"), np.float32(0.25), np.int8(4)):
            program.set(a=value)
            program.run()
            self.assertEqual(program["y"].numpy(), value)
        for name in ("second", 1e-7):
            program.set(name=name)
            program.run()
        self.assertEqual(sorted(os.listdir(self.folder)), ["1e-07.csv", "first.csv", "second.csv"])

    def test_set_takes_lists_and_complex_numbers_and_sees_through_functions(self):
        program = loads("""
            params: {c: [1, 2], z: 1j, a: 1, b: 2 * a}
            functions: {total(): real(y) + imag(y)}
            buffers: {y: {type: c64}}
            nodes: [compute: "y = c[1] * z + b"]""")
        for params, expected in [({}, 2 + 2j), ({"c": [3, 4]}, 2 + 4j), ({"z": 2 - 1j}, 10 - 4j), ({"a": 2}, 12 - 4j),
                                 ({"a": "total()"}, 24 - 4j), ({"a": "real(y)"}, 56 - 4j)]:
            program.set(**params)
            program.launch()
            self.assertEqual(program["y"].numpy(), expected)

    def test_a_files_warnings_are_pythons(self):
        self.write("9007199254740993\n1.5\n", "x.csv")
        with self.assertWarnsRegex(UserWarning, "f64 rounds"):
            mudarun.load(self.folder / self.write("{buffers: {x: {load: x.csv}}, nodes: []}"), device="cpu")

    def test_other_threads_run_meanwhile_and_ctrl_c_ends_the_work(self):
        program = loads(ENDLESS)
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))

        def press_once_it_is_busy():
            try:
                while True:
                    time.sleep(0.02)
                    program.wait()
            except mudarun.Error:
                os.kill(os.getpid(), signal.SIGINT)

        for work in (lambda: program.launch("spin"), program.run):
            thread = threading.Thread(target=press_once_it_is_busy)
            with self.assertRaises(KeyboardInterrupt):
                thread.start()
                work()
            thread.join()
        program.launch("add")
        self.assertEqual(program["y"].numpy(), 1)

    def test_ctrl_c_drops_the_rest_of_a_graph_that_has_no_loop(self):
        steps = ", ".join(["{compute: x = cumsum(x) * 0}, {compute: y = cumsum(y) * 0 + x}"] * 500)
        program = loads(f"""
            buffers: {{x: {{shape: 1e6}}, y: {{like: x}}, begun: {{}}, ended: {{}}, beside: {{}}}}
            nodes: [compute: beside = 1, compute: begun = 1, compute: x += begun, {steps}, compute: ended = 1 + max(y)]
            """, mode="graph")
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        begun = np.from_dlpack(program["begun"])

        def press_once_it_has_begun():
            while not begun:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)

        with self.assertRaises(KeyboardInterrupt):
            threading.Thread(target=press_once_it_has_begun, daemon=True).start()
            program.launch("main")
        self.assertEqual(program["ended"].numpy(), 0)

    def python(self, *arguments):
        return subprocess.run([sys.executable, *arguments], env=ENVIRONMENT, capture_output=True, text=True, timeout=60)

    def test_only_the_files_prints_appear_and_in_order(self):
        done = self.python("-c", "import mudarun; p = mudarun.loads('{nodes: [print: two], expect: [1 > 0]}')\n"
                                 "print('one'); p.run(); print('three')")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "one\ntwo\nthree\n", ""))

    def test_the_example_solves(self):
        done = self.python(GRAPHS / "embed/solve.py")
        self.assertEqual((done.returncode, done.stdout.count("the error is")), (0, 3), done.stderr)

    def test_the_manuals_example_runs_and_it_names_every_call(self):
        manual = (GRAPHS / "library.md").read_text()
        exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], {})
        for call in re.findall(r"\b(mudarun_\w+)\(", (ROOT / "src/api/include/mudarun.h").read_text()):
            self.assertIn(f"`{call}`", manual)
