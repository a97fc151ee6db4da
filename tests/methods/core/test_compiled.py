import subprocess
import sys

NOWHERE_TO_WRITE = """
import importlib, pkgutil, tempfile
import rparity.methods

def refuse(*args, **kwargs):
    raise PermissionError

tempfile.TemporaryFile = refuse  # How numba tries a folder.
for module in pkgutil.walk_packages(rparity.methods.__path__, "rparity.methods."):
    importlib.import_module(module.name)

from rparity.methods.core.compiled import compiled

def double(x):
    return 2 * x

print(compiled()(double)(21))
"""


def test_every_kernel_loads_where_no_folder_can_take_a_cache(tmp_path):
    (script := tmp_path / "script.py").write_text(NOWHERE_TO_WRITE)
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert run.stdout == "42\n", run.stderr
