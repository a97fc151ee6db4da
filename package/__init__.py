"""Run an analysis in Python and in R, and learn whether the numbers agree, and if not, why.

Start from what you have:

    a fitted model                          rparity.check(fit)
    a method's name, and data               rparity.check("lm", "y ~ x", data)
    a script or a notebook                  rparity.verify("analysis.py")
    a few lines of a session or a test      with rparity.watch() as found: ...
    two programs, or two sets of results    rparity.compare("analysis.py", "analysis.R")

Each gives a report to print, to ``save("report.html")``, or in a test to ``assert_ok()``. The first
check installs R; on Windows it uses yours. The command ``rparity list`` names the methods.

``rparity.load_data`` reads data, ``rparity.methods`` fits models as R does but without R,
``rparity.harness`` runs case files and hunts for disagreements, and ``rparity.reference`` calls R.

Example:
    >>> import rparity
    >>> import statsmodels.formula.api as smf
    >>> children = rparity.load_data("builtin:caries")  # simulated
    >>> rparity.check(smf.ols("dmft ~ age + motivation", children).fit()).verdict
    'agree'
"""

from importlib import import_module
from typing import Any

import lazy_loader

# Names load on first use, so the command line and the pytest plugin start quickly.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("rparity")
    return _load(name)
