import unittest

from against_numpy import fault
from end_to_end import MUDARUN, has_gpu


class RandomFormulas(unittest.TestCase):
    def assert_agree(self, device, seeds):
        for seed in range(seeds):
            with self.subTest(seed=seed):
                self.assertIsNone(fault(MUDARUN, device, seed))

    def test_on_the_cpu(self):
        self.assert_agree("cpu", 20)

    def test_on_the_gpu(self):
        if not has_gpu():
            self.skipTest("no GPU")
        self.assert_agree("cuda", 3)
