from rparity import reference
from rparity.adapters import all_adapters
from rparity.harness.watching.foresight import methods_named, prepare_for
from rparity.reference.worker import pool


def test_the_methods_that_code_names_are_foreseen():
    code = "import scipy, statsmodels.formula.api as smf\nsmf.phreg(f, d).fit(); ttest_ind(a, b)"
    assert methods_named(code, all_adapters()) == {"coxph", "ttest"}
    assert methods_named("ttest_ind(a, b)", all_adapters()) == set()


def test_a_foreseen_package_gets_a_worker_and_leaves_the_plain_one(monkeypatch):
    monkeypatch.setattr(pool, "_idle", [])
    monkeypatch.setattr(pool, "_busy", set())
    try:
        prepare_for({"glm", "ttest"}, threads=2)
        assert sorted(sorted(each.packages) for each in pool._idle) == [[], ["MASS"]]
    finally:
        reference.stop_workers()
