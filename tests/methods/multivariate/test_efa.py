import numpy as np
import pandas as pd
import pytest

from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD
from rparity.methods import InputError, StatisticalWarning, efa
from rparity.methods.core.na import is_na
from rparity.reference import evaluate


@pytest.fixture(scope="module")
def items():
    return load_data("r:psych::bfi").iloc[:800, :15]


def with_correlations(matrix, n=200):
    """Return rows whose sample correlations are exactly those given."""
    noise = np.random.default_rng(0).normal(size=(n, len(matrix)))
    white = np.linalg.qr(noise - noise.mean(axis=0))[0]
    return pd.DataFrame(white @ np.linalg.cholesky(matrix).T).add_prefix("x")


def triad(r01, r02, r12):
    return with_correlations([[1, r01, r02], [r01, 1, r12], [r02, r12, 1]])


@pytest.mark.parametrize("fm", ["minres", "ml", "pa"])
def test_three_columns_give_spearmans_loadings(fm):
    fit = efa(triad(0.56, 0.48, 0.42), fm=fm)
    assert fit.loadings.iloc[:, 0].to_list() == pytest.approx([0.8, 0.7, 0.6], abs=1e-10)
    assert (fit.dof, fit.statistic) == (0, None)


@pytest.mark.parametrize(
    ("fm", "rotate"),
    [("minres", "oblimin"), ("ml", "varimax"), ("pa", "promax"), ("ml", "none"), ("ml", "oblimin")],
)
def test_real_data_agree_with_converged_psych_and_nearly_with_its_default(items, fm, rotate):
    report = check("efa", items, nfactors=3, fm=fm, rotate=rotate)
    report.assert_ok()
    assert not report.alignments
    # The script rotates by itself, so psych's own names, order and signs are checked apart.
    usual = evaluate(
        "function(data, fm, rotate) unclass(psych::fa(data, 3, fm = fm, rotate = rotate)$loadings)",
        items,
        fm=fm,
        rotate=rotate,
    )
    ours = efa(items, nfactors=3, fm=fm, rotate=rotate).loadings
    assert list(ours) == list(usual)
    np.testing.assert_allclose(ours, usual, atol=5e-3)


def test_maximum_likelihood_gives_the_test_of_factanal(items):
    complete = items.dropna()
    theirs = evaluate("function(data) factanal(data, 3)$STATISTIC[[1]]", complete)
    assert efa(complete, nfactors=3, fm="ml").statistic == pytest.approx(theirs, rel=1e-6)


def test_awkward_data_never_differ(never_differs):
    assert never_differs("efa", AWKWARD, 6)["agree"] >= 3


def test_the_reported_varimax_loadings(field):
    data, expected = field("efa-varimax-kaiser-normalisation")
    theirs = pd.DataFrame(expected["r"]["loadings"]).T
    pd.testing.assert_frame_equal(efa(data, **expected["options"]).loadings, theirs, atol=1e-9)


def test_varimax_without_kaiser_normalisation_is_named(field):
    data, expected = field("efa-varimax-kaiser-normalisation")
    values = {"loadings": np.transpose(expected["peer"]["loadings"])}
    report = check("efa", data, python=lambda data, **_: values, **expected["options"])
    assert report.verdict == "differ"
    assert (report.causes[0].code, "Kaiser" in report.causes[0].text) == ("default-option", True)


def test_another_extraction_is_named(items):
    def by_likelihood(data, **options):
        return {"loadings": efa(data, fm="ml", **options).loadings}

    report = check("efa", items.iloc[:, :10], python=by_likelihood, nfactors=2, rotate="none")
    assert 'fm = "ml"' in report.causes[0].text


@pytest.mark.parametrize("fm", ["minres", "ml", "pa"])
def test_a_heywood_case_is_diagnosed_and_follows_psych(fm):
    data = triad(0.8, 0.7, 0.45)
    with pytest.warns(StatisticalWarning, match="Heywood case: the factors leave 'x0'"):
        assert efa(data, fm=fm).heywood == ("x0",)
    report = check("efa", data, fm=fm)
    # At a bound psych's minres stops where its own criterion is better than at ours.
    assert report.verdict == ("inconclusive" if fm == "minres" else "agree")
    assert report.quantities["loadings"].digits > 6


def test_principal_axes_that_run_away_give_no_numbers():
    data = triad(0.5, 0.5, -0.2)
    with pytest.warns(StatisticalWarning, match="'x0' grows without limit"):
        assert is_na(efa(data, fm="pa").loadings).all()
    assert check("efa", data, fm="pa").verdict == "inconclusive"


def test_a_factor_of_two_columns_is_not_identified():
    loadings = np.array([[0.8, 0.7, 0.6, 0.7, 0, 0], [0, 0, 0, 0, 0.7, 0.7]]).T
    matrix = loadings @ loadings.T
    np.fill_diagonal(matrix, 1)
    data = with_correlations(matrix)
    with pytest.warns(StatisticalWarning, match="not identified"):
        assert is_na(efa(data, nfactors=2).uniquenesses).all()
    assert check("efa", data, nfactors=2).verdict == "inconclusive"


def test_a_singular_matrix_is_diagnosed_and_has_no_likelihood(items):
    proportions = items.dropna().pipe(lambda x: x.div(x.sum(axis=1), axis=0))
    with pytest.warns(StatisticalWarning, match="singular: the columns sum to a constant"):
        efa(proportions, nfactors=2)
    assert check("efa", proportions, nfactors=2).quantities["loadings"].verdict == "agree"
    with pytest.raises(InputError, match=r"positive definite matrix.*sum to a constant"):
        efa(proportions, nfactors=2, fm="ml")


@pytest.mark.parametrize(("nfactors", "message"), [(2, "identify at most 1"), (0, "at least 1")])
def test_an_impossible_number_of_factors_is_refused(nfactors, message):
    with pytest.raises(InputError, match=message):
        efa(triad(0.5, 0.4, 0.3), nfactors=nfactors)


@pytest.mark.parametrize("fm", ["minres", "ml", "pa"])
def test_the_converged_solution_is_psychs_own_output(fm):
    tests = load_data("r:lavaan::HolzingerSwineford1939").filter(regex=r"^x\d")
    report = check("efa", tests, nfactors=3, fm=fm)
    assert report.verdict == "agree"
    assert {each.r_source for each in report.quantities.values()} == {"package", "converged"}
