"""Python runs this as it starts, when ``verify`` has put this folder first on PYTHONPATH."""

import json
import os
import sys
from importlib import import_module
from importlib.util import find_spec

_settings = json.loads(os.environ.pop("RPARITY_WATCH"))
# Leave no trace for the script, or for the processes that it starts.
sys.path.remove(os.environ.pop("PYTHONPATH").split(os.pathsep)[0])
os.environ.update(_settings.pop("restore"))
_this = sys.modules.pop("sitecustomize")
sys.modules["sitecustomize"] = (
    import_module("sitecustomize") if find_spec("sitecustomize") else _this
)

import_module(_settings.pop("start", None) or "rparity.harness.watching.watched").start(**_settings)
