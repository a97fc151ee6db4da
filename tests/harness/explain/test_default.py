"""R's default is blamed only on proof, and a mistake that both sides share does not agree."""

from functools import partial

import numpy as np
import pytest

from rparity.harness import check, load_data
from rparity.harness.sides import r as r_side
from rparity.methods.counts import inputs
from rparity.methods.multivariate.factors import rotation

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

BLAME = {"r-stopped-early", "r-standard-errors"}
ARTICLES = "r:pscl::bioChemists"
TIGHT = "with_tight_rotation(call, rotate)"
# psych cannot be given back a solution of covariances, so the script rotates that itself.
BY_FORMULA = {"covar": True}


def codes(report):
    return {cause.code for cause in report.causes}


@pytest.fixture(scope="module")
def items():
    return load_data("r:psych::bfi").iloc[:300, :10]


@pytest.fixture
def edit_script(monkeypatch):
    """Plant a mistake in the R script. R itself still runs it."""

    def edit(right, wrong):
        source = r_side.method_source

        def edited(*arguments):
            assert right in source(*arguments)
            return source(*arguments).replace(right, wrong)

        monkeypatch.setattr(r_side, "method_source", edited)

    return edit


def with_the_same_mistake(method, data, quantity, **options):
    """Check a Python side that returns just what the mistaken script does."""
    value = check(method, data, **options).quantities[quantity].r
    return check(method, data, python=lambda data, **_: {quantity: value}, **options)


@pytest.mark.parametrize("fm", ["minres", "pa"])
@pytest.mark.parametrize(
    ("right", "wrong", "options"),
    [
        (TIGHT, 'with_tight_rotation(replace(call, "rotate", "Varimax"), "Varimax")', {}),
        ("stats::varimax(loadings)", "GPArotation::Varimax(loadings, eps = 1e-13)", BY_FORMULA),
    ],
    ids=["psych", "formula"],
)
def test_kaiser_normalisation_lost_on_both_sides_neither_agrees_nor_blames_psych(
    items, edit_script, monkeypatch, fm, right, wrong, options
):
    edit_script(right, wrong)
    raw = partial(rotation._project, criterion=rotation._raw_varimax, oblique=False)
    monkeypatch.setattr(rotation, "_varimax", raw)
    report = check("efa", items, nfactors=3, rotate="varimax", fm=fm, **options)
    assert report.quantities["loadings"].digits > 6
    assert (report.verdict, codes(report)) == ("inconclusive", {"unexplained"})


def test_an_offset_lost_on_both_sides_neither_agrees_nor_blames_glm_nb(edit_script, monkeypatch):
    edit_script("offset = list(count = stats::model.offset(frame))", "offset = list(count = NULL)")
    arrays = inputs.CountData
    monkeypatch.setattr(inputs, "CountData", lambda *parts: arrays(*parts[:4], None, None))
    report = check("negbin", ARTICLES, formula="art ~ fem + ment + offset(log(phd))")
    loglik = report.quantities["loglik"]
    assert report.quantities["coef"].digits > 6
    assert loglik.r > loglik.r_default, "the mistake looks like a better optimum"
    assert (report.verdict, codes(report)) == ("inconclusive", {"unexplained"})


@pytest.mark.parametrize(
    ("method", "right", "wrong", "options"),
    [
        pytest.param(
            "efa",
            "oblimin(loadings, ",
            "oblimin(loadings, normalize = TRUE, ",
            BY_FORMULA,
            marks=pytest.mark.sweep,
        ),
        ("efa", TIGHT, f"with_options({TIGHT}, normalize = TRUE)", {"fm": "pa"}),
        ("pca", TIGHT, f"with_options({TIGHT}, gam = 0.2)", {}),
    ],
)
def test_a_rotation_to_another_criterion_is_not_taken_for_convergence(
    items, edit_script, method, right, wrong, options
):
    edit_script(right, wrong)
    report = with_the_same_mistake(
        method, items, "loadings", nfactors=2, rotate="oblimin", **options
    )
    assert (report.verdict, codes(report) & BLAME) == ("inconclusive", set())


@pytest.mark.parametrize("method", ["poisson", "negbin", "hurdle"])
def test_standard_errors_wrong_on_both_sides_do_not_agree(edit_script, method):
    edit_script("se <- replace(sqrt(", "se <- replace(1.05 * sqrt(")
    report = with_the_same_mistake(method, ARTICLES, "se", formula="art ~ fem + ment")
    assert (report.verdict, codes(report) & BLAME) == ("inconclusive", set())


def test_psych_is_blamed_where_its_own_criterion_improves(items):
    report = check("efa", items, nfactors=2, fm="pa")
    assert (report.verdict, codes(report)) == ("agree", {"r-stopped-early"})


def test_psych_is_not_blamed_where_it_has_the_smaller_residuals():
    report = check("efa", "r:datasets::USJudgeRatings", nfactors=3, rotate="none")
    loadings, matrix = report.quantities["loadings"], report.data.frame.corr()
    psych, ours = (
        (np.tril(matrix - side @ side.T, -1) ** 2).sum()
        for side in (loadings.r_default, loadings.python)
    )
    assert psych < ours
    assert (report.verdict, codes(report) & BLAME) == ("inconclusive", set())


def test_an_interpolated_profile_is_not_put_down_to_standard_errors():
    report = check("logistic", "r:MASS::Pima.tr", formula="type ~ glu + age + ped + bmi + npreg")
    assert not report.quantities["profile_ci"].default_agrees
    assert (report.verdict, codes(report)) == ("agree", set())
    assert any("interpolates" in note for note in report.notes)


def test_an_answer_from_before_scripts_gave_proof_keeps_its_verdict(edit_script):
    edit_script(", approximations = unname(present(approximations))", "")
    report = check("efa", "r:datasets::USJudgeRatings", nfactors=3)
    assert (report.verdict, codes(report)) == ("agree", set())
