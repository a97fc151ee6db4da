import os
import subprocess
import sys

SETUP = """
import numpy as np
from rparity.methods.survival.intervals import least_over_runs, sum_at_times
first, last = np.array([0, 1]), np.array([2, 3])
"""


def test_a_kernel_compiles_in_a_later_process_than_its_sibling(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for statement in (
        "assert sum_at_times(first, last, np.ones((2, 1)), 3).ravel().tolist() == [1, 2, 1]",
        "assert least_over_runs(first, last, np.array([3.0, 2.0, 1.0])).tolist() == [2, 1]",
    ):
        subprocess.run([sys.executable, "-c", SETUP + statement], env=environment, check=True)
