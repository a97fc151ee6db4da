import os
import runpy
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

from rparity import methods
from rparity.cases import simulate
from rparity.methods.core.compiled import expect, store
from rparity.methods.core.compiled.jit import dispatcher
from rparity.methods.core.compiled.kernel import ALLOWANCE, Kernel, interpret

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

HELPER = """
from typing import NamedTuple
from rparity.methods.core.compiled import routine

FACTOR = 2

class Pair(NamedTuple):
    first: float
    second: float

@routine()
def scaled(pair: Pair):
    return FACTOR * pair.first
"""
KERNEL = """
from rparity.methods.core.compiled import compiled

@compiled(cost=lambda x: x)
def double(x):
    return scaled(Pair(x, 0.0))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Load a kernel, whose routine is in another file, from a new folder."""
    monkeypatch.setenv("RPARITY_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.delenv("RPARITY_COMPILE", raising=False)

    def load(helper=HELPER):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        names = {}
        for name, text in (("helper.py", helper), ("kernel.py", KERNEL)):
            (folder / name).write_text(text)
            names = runpy.run_path(folder / name, names, run_name="builtins")
        return names["double"]

    return load


def test_a_kernel_is_compiled_once_its_allowance_is_spent(install):
    double = install()
    assert double(0.6 * ALLOWANCE) == 1.2 * ALLOWANCE
    assert not store.holds(double)
    assert double(0.6 * ALLOWANCE) == 1.2 * ALLOWANCE
    assert store.holds(double)


def test_no_allowance_is_spent_on_the_start_of_long_work(install):
    double = install()
    expect(double, 2 * ALLOWANCE)
    double(0.1)
    assert store.holds(double)


def test_another_install_loads_the_code_even_for_a_small_call(install):
    install()(21.0)
    double = install(f"# Moved down a line.\n{HELPER}")
    assert double(0.1) == 0.2
    assert sum(dispatcher(double).stats.cache_hits.values()) == 1


@pytest.mark.parametrize(
    "edit",
    [
        ("FACTOR = 2", "FACTOR = 3"),
        ("FACTOR * pair", "FACTOR + pair"),
        ("pair.first", "pair.second"),
        ("routine()", "routine(fastmath=True)"),
        ("first: float\n    second: float", "second: float\n    first: float"),
    ],
)
def test_an_edit_in_another_file_is_noticed(install, edit):
    assert store.folder(install()) != store.folder(install(HELPER.replace(*edit)))


def test_a_damaged_file_is_compiled_again(install):
    double = install()
    double(21.0)
    (stored,) = store.folder(double).iterdir()
    stored.write_bytes(stored.read_bytes()[:-99])
    assert install()(21.0) == 42


def test_a_kernel_runs_where_no_folder_can_take_its_code(install, tmp_path):
    (tmp_path / "cache").touch()  # A file in the way stops root too.
    assert install()(21.0) == 42


FIRST_FITS = """
import importlib, pkgutil, sys
from rparity import methods
from rparity.cases import simulate

for module in pkgutil.walk_packages(methods.__path__, "rparity.methods."):
    if not module.name.endswith((".jit", ".vectors", "plots", "dendrogram", "forest", "style")):
        importlib.import_module(module.name)
children = simulate("caries")
methods.logistic("I(dmft > 0) ~ age + snacks", children).profile_ci
methods.hurdle("dmft ~ age + snacks", children, dist="negbin")
methods.kmeans(children[["age", "mother_age", "father_age"]], centers=3, nstart=5)
print("numba" in sys.modules)
"""


def test_the_first_small_fits_after_an_install_import_no_numba(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "RPARITY_COMPILE": ""}
    run = subprocess.run([sys.executable, "-c", FIRST_FITS], env=env, capture_output=True)
    assert run.stdout.strip() == b"False", run.stderr.decode()


def both_ways(run):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Kernel, "__call__", interpret)
        as_python = run()
    return as_python, run()


@pytest.fixture(scope="module")
def children():
    # The last block of rows is short, and one level has only zeros, which is a separation.
    data = simulate("caries", n=700, seed=3)
    rare = (data.dmft == 0) & (data.index < 20)
    return data.assign(ill=data.dmft > 1, rare=rare, huge=data.dmft * 3001)


@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("logistic", "ill ~ age + rare", {}),
        *(("logistic", "ill ~ age", {"link": x}) for x in ("probit", "cloglog", "cauchit", "log")),
        ("poisson", "dmft ~ snacks + offset(log(age))", {}),
        ("negbin", "huge ~ age + snacks", {}),
        ("hurdle", "dmft ~ age + snacks", {"dist": "negbin", "zero_dist": "negbin"}),
        ("zeroinfl", "dmft ~ age + snacks + motivation | age", {"dist": "negbin"}),
        ("zeroinfl", "dmft ~ age | snacks", {"dist": "geometric", "link": "probit"}),
    ],
)
def test_a_fit_as_python_differs_only_by_rounding(children, name, formula, options):
    python, compiled = both_ways(partial(getattr(methods, name), formula, children, **options))
    assert python.loglik == pytest.approx(compiled.loglik, rel=1e-12)
    np.testing.assert_allclose(python.coef, compiled.coef, rtol=1e-8)
    np.testing.assert_allclose(python.se, compiled.se, rtol=1e-8)


@pytest.mark.parametrize("algorithm", ["Hartigan-Wong", "Lloyd", "MacQueen"])
def test_k_means_as_python_makes_the_same_choices_among_ties(algorithm):
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (80, 3)) / 10).add_prefix("x")
    run = partial(methods.kmeans, data, centers=4, nstart=3, algorithm=algorithm)
    python, compiled = both_ways(run)
    assert python.iter == compiled.iter
    assert python.cluster.equals(compiled.cluster)
    assert python.centers.equals(compiled.centers)


def test_ward_as_python_makes_the_same_merges_among_ties():
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (50, 4)) / 10).add_prefix("x")
    python, compiled = both_ways(partial(methods.ward, data, k=3))
    np.testing.assert_array_equal(python.tree.kept, compiled.tree.kept)
    np.testing.assert_array_equal(python.tree.absorbed, compiled.tree.absorbed)
    np.testing.assert_allclose(python.height, compiled.height, rtol=1e-14)


def test_a_cox_model_as_python_is_the_same(children):
    fit = partial(methods.coxph, "Surv(age, mother_age, ill) ~ snacks", children[:100])
    python, compiled = both_ways(lambda: np.r_[(each := fit()).coef, each.se, each.concordance])
    np.testing.assert_allclose(python, compiled, rtol=1e-12)
