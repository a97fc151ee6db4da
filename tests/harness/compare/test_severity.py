"""How much a difference matters, and which differences fail."""

import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner

from rparity.harness import check
from rparity.harness.cli import main
from rparity.methods import poisson

FORMULA = "y ~ x + g"


def stopped_at(counts, shift):
    """Return a fit that ends this many standard errors from the optimum."""
    model = smf.poisson(FORMULA, counts)
    best = model.fit(disp=0)
    return model.fit(best.params + shift * best.bse, method="bfgs", gtol=10, disp=0)


def test_stopping_within_a_hundredth_of_an_error_is_negligible_and_a_fit_passes(counts):
    report = check(stopped_at(counts, 6e-4))
    assert (report.verdict, report.severity, report.ok) == ("differ", "negligible", True)
    assert not check(stopped_at(counts, 6e-4), fail_on="any").ok
    assert not check("poisson", counts, formula=FORMULA, python=stopped_at(counts, 6e-4)).ok


def test_stopping_further_off_is_material(counts):
    report = check(stopped_at(counts, 0.02))
    assert (report.severity, report.ok) == ("material", False)
    assert check(stopped_at(counts, 0.02), fail_on="conclusion").ok


@pytest.mark.parametrize(("factor", "severity"), [(1.0003, "material"), (-1, "conclusion")])
def test_a_difference_without_a_harmless_cause_is_never_negligible(counts, factor, severity):
    coef = poisson(FORMULA, counts).coef * factor
    report = check("poisson", counts, formula=FORMULA, python={"coef": coef}, fail_on="material")
    assert (report.severity, report.ok) == (severity, False)
    assert report.to_dict()["severity"] == severity


def test_a_case_that_agrees_has_no_severity(counts):
    assert check(poisson(FORMULA, counts)).severity is None


def test_the_command_sets_what_fails(tmp_path):
    (tmp_path / "d.csv").write_text("x\n1\n2\n4\n")
    (tmp_path / "a.py").write_text("def fit(data):\n    return {'sd': data.x.std(ddof=0)}\n")
    case = 'data = "d.csv"\npython = "a.py:fit"\nr = "function(data) list(sd = sd(data$x))"\n'
    (tmp_path / "sd.toml").write_text(case)
    statuses = [
        CliRunner().invoke(main, ["check", str(tmp_path), "--fail-on", level]).exit_code
        for level in ("material", "conclusion")
    ]
    assert statuses == [1, 0]
