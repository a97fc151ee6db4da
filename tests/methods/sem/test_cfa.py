import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError, StatisticalWarning, cfa
from rparity.methods.sem.estimate import derivatives

ONE = "f =~ x1 + x2 + x3 + x9"


def test_three_indicators_have_the_closed_form_solution(pupils):
    s = pupils[["x1", "x2", "x3"]].cov(ddof=0).to_numpy()
    fit = cfa(pupils, model="f =~ x1 + x2 + x3")
    expected = [s[1, 2] / s[0, 2], s[1, 2] / s[0, 1], s[0, 1] * s[0, 2] / s[1, 2]]
    assert list(fit.coef[["f=~x2", "f=~x3", "f~~f"]]) == pytest.approx(expected, rel=1e-11)
    assert list(fit.fit[["chisq", "df", "cfi"]]) == pytest.approx([0, 0, 1], abs=1e-9)


def test_the_reported_disagreement_over_aic_has_lavaans_values(field):
    data, expect = field("cfa-aic-definition")
    fit = cfa(data, model=expect["formula"])
    assert fit.coef.to_dict() == pytest.approx(expect["r"]["coef"], rel=1e-5)
    measures = expect["r"]["fitMeasures"]
    assert fit.fit[list(measures)].to_dict() == pytest.approx(measures, rel=1e-7)


@pytest.mark.filterwarnings("ignore:Heywood")
@pytest.mark.parametrize("missing", ["listwise", "fiml"])
def test_the_information_is_minus_the_hessian_away_from_the_maximum(incomplete, abilities, missing):
    model = f"{abilities}\ng =~ visual + textual + speed\nx1 ~~ x9\nx1 ~ 0*1\ng ~ 1"
    solution = cfa(incomplete, model=model, missing=missing)._solution
    rng = np.random.default_rng(0)
    at = solution.estimate * rng.uniform(0.9, 1.1, len(solution.estimate))
    step = 1e-6 * rng.normal(size=len(at))
    ahead, here, behind = (
        derivatives(solution.groups, at + k * step, observed=True) for k in (1, 0, -1)
    )
    assert (ahead[0] - behind[0]) / 2 == pytest.approx(here[1] @ step, rel=1e-6)
    assert (behind[1] - ahead[1]) / 2 == pytest.approx(here[2] @ step, rel=1e-5, abs=1e-10)


def test_units_do_not_change_the_standardised_solution(pupils, abilities):
    rescaled = pupils.assign(x2=pupils["x2"] * 1e8, x4=pupils["x4"] * 1e-8, x7=pupils["x7"] + 1e6)
    plain, other = (cfa(data, model=abilities, estimator="MLR") for data in (pupils, rescaled))
    for name in "std_all", "se_std_all":
        pd.testing.assert_series_equal(getattr(plain, name), getattr(other, name), rtol=1e-6)
    indices = (fit.all_modification_indices["mi"] for fit in (plain, other))
    pd.testing.assert_series_equal(*indices, rtol=1e-6)


def test_scores_follow_the_rows_and_leave_the_data_alone(incomplete):
    data = incomplete.set_axis([f"p{i // 2}" for i in range(len(incomplete))])
    before = data.copy()
    fit = cfa(data, model=ONE, group="sex", missing="fiml")
    assert list(fit.scores.index) == list(data.index.delete(7))
    assert "1 of 301 rows" in fit.notes[0]
    assert cfa(data, model=ONE).n == len(data.dropna(subset=["x1", "x2", "x3", "x9"]))
    pd.testing.assert_frame_equal(data, before)


def test_a_heywood_case_is_reported_with_its_estimates():
    correlation = np.array([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]])
    noise = np.random.default_rng(0).normal(size=(200, 3))
    white = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(200)
    data = pd.DataFrame(white @ np.linalg.cholesky(correlation).T, columns=["a", "b", "c"])
    with pytest.warns(StatisticalWarning, match="Heywood case: the variance 'a~~a'"):
        fit = cfa(data, model="f =~ a + b + c")
    assert fit.coef["a~~a"] == pytest.approx(1 - 0.8 * 0.8 / 0.5)


def test_factors_that_correlate_beyond_one_are_reported(pupils):
    with pytest.warns(StatisticalWarning, match="matrix of the factors is not positive definite"):
        fit = cfa(pupils, model="a =~ x1 + x4\nb =~ x3 + x5")
    assert fit.std_all["a~~b"] > 1


def test_an_unidentified_model_loses_only_what_is_not_determined(pupils):
    marked = cfa(pupils, model="a =~ x1 + x2 + x3\nb =~ x4 + x5 + x6")
    with pytest.warns(StatisticalWarning, match="not identified.*'a=~x1'.*1 more restriction"):
        fit = cfa(pupils, model="a =~ NA*x1 + x2 + x3\nb =~ x4 + x5 + x6")
    assert set(fit.coef.index[fit.coef.isna()]) == {"a=~x1", "a=~x2", "a=~x3", "a~~a", "a~~b"}
    assert fit.se["b=~x5"] == pytest.approx(marked.se["b=~x5"])
    assert fit.scores.isna().all().to_dict() == {"a": True, "b": False}


def test_a_maximum_beyond_infinity_is_found(pupils):
    with pytest.warns(StatisticalWarning, match="Heywood"):
        fit = cfa(pupils.head(40), model="a =~ x1 + x4 + x5 + x7\nx4 ~~ x7")
    assert fit.coef["a~~a"] < 0
    assert fit.fit["chisq"] == pytest.approx(0.110782, abs=1e-6)


def test_a_model_without_a_maximum_gives_no_estimates(pupils):
    # These correlations have a negative product, which no factor of variance 1 can give.
    with pytest.warns(StatisticalWarning, match="did not converge"):
        fit = cfa(pupils, model="a =~ x2 + x7 + x9", std_lv=True)
    assert not fit.converged
    assert fit.coef.isna().all()
    assert np.isnan(fit.loglik)


def test_a_singular_covariance_matrix_names_its_columns(pupils, abilities):
    with pytest.warns(StatisticalWarning) as caught:
        fit = cfa(pupils.assign(x9=pupils["x1"] + pupils["x4"]), model=abilities)
    assert "singular: 'x1', 'x4', 'x9' are linearly dependent" in str(caught[0].message)
    assert fit.fit[["chisq", "cfi", "rmsea"]].isna().all()


def test_variables_never_seen_together_leave_estimates_but_no_test(pupils):
    even = pupils.index % 2 == 0
    data = pupils.assign(x2=pupils["x2"].where(even), x9=pupils["x9"].mask(even))
    with pytest.warns(StatisticalWarning, match="No row has both 'x2' and 'x9'"):
        fit = cfa(data, model=ONE, missing="fiml", estimator="MLR")
    assert np.isfinite(fit.se).all()
    assert np.isnan(fit.fit["chisq"])


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"x2": 3.0}, {}, "'x2' is constant"),
        ({"x2": lambda d: d["sex"]}, {"group": "sex"}, "'x2' is constant in group '1'"),
        ({"x2": np.nan}, {}, "'x2' has no values"),
        ({"x2": "high"}, {}, "must hold numbers"),
        ({}, {"group": "id"}, "limit is 4,000"),
        ({}, {"group": "shcool"}, "Did you mean 'school'"),
        ({}, {"group_equal": ["loadings"]}, "need the option 'group'"),
        ({}, {"group": "sex", "group_equal": ["loading"]}, "one of 'loadings'"),
        ({}, {"group": "sex", "group_partial": ["f=~x8"]}, "no parameter 'f=~x8'"),
        ({}, {"estimator": "MLM", "missing": "fiml"}, 'use estimator="MLR"'),
        ({}, {"model": f"{ONE}; x1 ~~ 0*x1; x2 ~~ 0*x2"}, "not positive definite"),
    ],
)
def test_bad_input_is_refused(pupils, change, options, words):
    with pytest.raises(InputError, match=words):
        cfa(pupils.assign(**change), **{"model": ONE, **options})


def test_the_summary_and_heat_map_show_every_group(pupils, abilities):
    fit = cfa(pupils, model=abilities, group="school", estimator="MLM")
    assert "1 is 'Pasteur', 2 is 'Grant-White'" in str(fit)
    assert list(fit.tables()["Fit"]) == ["standard", "scaled", "robust"]
    (figure,) = fit.figures().values()
    assert "speed.g2" in [label.get_text() for label in figure.axes[0].get_xticklabels()]
