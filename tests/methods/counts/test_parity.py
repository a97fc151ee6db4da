"""The six count models against converged R."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from rparity import methods
from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD, problems
from rparity.reference import evaluate, script_source

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

SIX_MODELS = [
    ("poisson", {}),
    ("negbin", {}),
    *((name, {"dist": dist}) for name in ("zeroinfl", "hurdle") for dist in ("poisson", "negbin")),
]
REAL_DATA = {
    "pscl::bioChemists": ("art ~ fem + mar + kid5 + phd + ment", "ment + kid5"),
    "MASS::quine": ("Days ~ Eth + Sex + Age + Lrn", "Eth"),
    "MASS::epil": ("y ~ lbase * trt + lage + V4", "lbase"),
    "datasets::esoph": ("ncases ~ alcgp + tobgp", "1"),
    "survival::bladder1": ("recur ~ treatment + number + size", "number"),
}
LINKS = ("probit", "cloglog", "cauchit", "log")


@pytest.fixture(scope="module")
def articles():
    return load_data("r:pscl::bioChemists")


def verdicts(report):
    return {
        name: each.verdict for name, each in report.quantities.items() if each.verdict != "agree"
    }


def codes(report):
    return [cause.code for cause in report.causes]


@pytest.mark.parametrize("source", REAL_DATA)
@pytest.mark.parametrize(("method", "options"), SIX_MODELS)
def test_real_data_agree_to_6_digits_and_the_likelihood_to_10(source, method, options):
    count, zero = REAL_DATA[source]
    formula = f"{count} | {zero}" if options else count
    report = check(method, load_data(f"r:{source}"), formula=formula, **options)
    report.assert_ok()
    assert min(report.quantities[name].digits for name in ("coef", "se")) >= 6
    assert report.quantities["loglik"].digits >= 10


@pytest.mark.parametrize(
    ("method", "options"),
    [
        *((name, {"link": link}) for name in ("zeroinfl", "hurdle") for link in LINKS),
        *(
            ("hurdle", {"zero_dist": dist, "dist": "geometric"})
            for dist in ("poisson", "geometric")
        ),
    ],
)
def test_every_link_agrees_with_weights_and_offsets(articles, method, options):
    data = articles.assign(w=np.resize([1, 0.5, 2, 0], len(articles)))
    formula = "art ~ fem + ment + offset(log(phd)) | mar + offset(-kid5 / 10)"
    check(method, data, formula=formula, weights="w", **options).assert_ok()


def test_a_negative_binomial_zero_part_agrees():
    rng = np.random.default_rng(5)
    x = rng.uniform(-3, 5, 1500)
    data = pd.DataFrame({"x": x, "y": rng.negative_binomial(0.7, 0.7 / (0.7 + np.exp(x)))})
    report = check("hurdle", data, formula="y ~ x", dist="negbin", zero_dist="negbin")
    report.assert_ok()
    assert report.quantities["theta_zero"].digits >= 6


def test_a_geometric_count_with_extra_zeros_agrees():
    check("zeroinfl", "builtin:caries", formula="dmft ~ age", dist="geometric").assert_ok()


@pytest.mark.parametrize(("method", "options"), SIX_MODELS[1::2])
def test_aliased_columns_missing_cells_and_a_year_agree(articles, method, options):
    data = articles.assign(year=articles["ment"] + 2000, twice=2 * articles["kid5"])
    data.loc[data.index[::50], "year"] = np.nan
    formula = "art ~ year + kid5 + twice" + " | year" * bool(options)
    report = check(method, data, formula=formula, **options)
    report.assert_ok()
    assert report.quantities["coef"].r.isna().sum() == 1


def test_pscls_wrong_errors_near_2000_are_reported(articles):
    report = check("hurdle", articles, formula="art ~ I(ment + 2000)", dist="negbin")
    report.assert_ok()
    assert "r-standard-errors" in codes(report)


# A Poisson mean of log(4) gives P(0) = 1/4, so its positive counts average log(4) / (3/4).
_POSITIVE_MEAN = math.log(4) / 0.75
BY_HAND = [
    ("poisson", {}, {0: 2, 1: 3, 5: 1}, [math.log(8 / 6)]),
    ("hurdle", {"dist": "geometric"}, {0: 3, 1: 1, 5: 1}, [math.log(2), math.log(2 / 3)]),
    ("zeroinfl", {"dist": "geometric"}, {0: 7, 1: 1, 5: 1}, [math.log(2), math.log(2)]),
    ("negbin", {}, {0: 5, 1: 1, 9: 2}, [math.log(19 / 8)]),
    (
        "zeroinfl",
        {},
        {0: 5 / 3, 1: 2 - _POSITIVE_MEAN, 2: _POSITIVE_MEAN - 1},
        [math.log(math.log(4)), 0.0],
    ),
    (
        "hurdle",
        {},
        {0: 2, 1: 2 - _POSITIVE_MEAN, 2: _POSITIVE_MEAN - 1},
        [math.log(math.log(4)), -math.log(2)],
    ),
]


@pytest.mark.parametrize(("method", "options", "frequencies", "expected"), BY_HAND)
def test_both_sides_solve_an_intercept_as_by_hand(method, options, frequencies, expected):
    data = pd.DataFrame(frequencies.items(), columns=["y", "w"])
    report = check(method, data, formula="y ~ 1", weights="w", **options)
    report.assert_ok()
    for side in (report.quantities["coef"].python, report.quantities["coef"].r):
        assert side.to_list() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("method", "options"), [*SIX_MODELS[2:], ("hurdle", {"zero_dist": "poisson"})]
)
def test_predictions_are_pscls(articles, method, options):
    model = {"formula": "art ~ fem + ment + offset(log(phd)) | ment", **options}
    new = articles.iloc[::40].assign(ment=lambda rows: rows["ment"] + 1)
    theirs = evaluate(
        f"""{script_source(f"counts/{method}")}
        function(data, model) {{
          fit <- run_model(model, data)$model
          new <- transform(data[seq(1, nrow(data), 40), ], ment = ment + 1)
          sapply(c("response", "prob", "count", "zero"), simplify = FALSE,
                 function(type) unname(predict(fit, new, type = type)))
        }}""",
        articles,
        model={"method": method, **model},
    )
    fit = getattr(methods, method)(data=articles, **model)
    for kind, expected in theirs.items():
        np.testing.assert_allclose(fit.predict(new, kind), expected, rtol=1e-7, err_msg=kind)


class TestBoundaries:
    """Only what the data leave open is inconclusive; the rest is compared in full."""

    @pytest.fixture
    def underdispersed(self):
        rng = np.random.default_rng(2)
        x = rng.normal(size=300)
        return pd.DataFrame({"x": x, "y": rng.binomial(4, 0.3 + 0.1 * np.tanh(x))})

    @pytest.mark.parametrize(("method", "options"), SIX_MODELS)
    def test_a_level_of_zeros_leaves_only_its_coefficients_open(self, articles, method, options):
        data = articles.assign(idle=(articles["art"] == 0) & (np.arange(915) % 20 == 0))
        report = check(method, data, formula="art ~ ment + idle", **options)
        ratios = ["rate_ratio", "rate_ratio_ci"] * (method in ("poisson", "negbin"))
        by_term = ["coef", "se", "p", "conf_int", *ratios]
        assert verdicts(report) == dict.fromkeys(by_term, "inconclusive")
        assert "idleTRUE" in report.causes[0].text
        assert "ment" not in report.causes[0].text.partition("do not fix")[2]

    def test_no_inflation_and_no_overdispersion_give_the_poisson_fit(self, underdispersed):
        report = check("zeroinfl", underdispersed, formula="y ~ x | 1", dist="negbin")
        plain = methods.poisson("y ~ x", underdispersed)
        assert report.verdict == "inconclusive"
        assert report.quantities["loglik"].r == pytest.approx(plain.loglik, abs=1e-9)
        assert report.quantities["se"].r[:2].to_list() == pytest.approx(plain.se.to_list())
        assert any("No inflation" in cause.text for cause in report.causes)

    def test_theta_at_zero_leaves_the_slope_and_the_likelihood(self):
        rng = np.random.default_rng(3)
        y = np.floor(rng.random(400) ** -0.7) * (rng.random(400) < 0.6)
        data = pd.DataFrame({"x": rng.normal(size=400), "y": y})
        report = check("hurdle", data, formula="y ~ x", dist="negbin")
        assert report.verdict == "inconclusive"
        assert report.quantities["theta"].r == 0
        assert min(report.quantities[name].digits for name in ("coef", "se", "fitted")) >= 6
        assert report.quantities["loglik"].digits >= 10

    def test_a_boundary_does_not_excuse_a_wrong_determined_cell(self, underdispersed):
        def wrong(data, formula):
            fit = methods.negbin(formula, data)
            return {"coef": fit.coef * [1, 1.01], "theta": fit.theta}

        assert check("negbin", underdispersed, formula="y ~ x", python=wrong).verdict == "differ"

    def test_python_cannot_claim_a_boundary_that_r_does_not_see(self, articles):
        def claims(data, formula):
            return {"coef": methods.negbin(formula, data).coef, "theta": math.inf}

        report = check("negbin", articles, formula="art ~ ment", python=claims)
        assert verdicts(report) == {"theta": "differ"}


FIELD_QUANTITIES = {"coefficients": "coef", "Std. Error": "se", "logLik": "loglik", "AIC": "aic"}


@pytest.mark.parametrize(
    "name",
    [
        "poisson-caret-is-xor",
        "poisson-level-collation",
        "poisson-none-label-read-as-missing",
        "negbin-theta-infinite",
        "negbin-theta-vs-alpha",
        "zeroinfl-default-zero-part",
        "hurdle-zero-part-link",
    ],
)
def test_field_reports_give_the_right_values(field, name):
    data, expect = field(name)
    report = check(expect["method"], data, formula=expect["formula"])
    at_limit = dict.fromkeys(["theta", "se_theta"], "inconclusive")
    assert verdicts(report) == (at_limit if "infinite" in name else {})
    for key, recorded in expect["r"].items():
        value = report.quantities[FIELD_QUANTITIES.get(key, {"nobs": "n"}.get(key, key))].python
        # The recorded figures are R's defaults, which are good to about five digits.
        if isinstance(recorded, dict):
            assert value.to_dict() == pytest.approx(recorded, rel=1e-4)
        else:
            assert value == pytest.approx(float(recorded), rel=1e-6)


@pytest.mark.parametrize("method", ["poisson", "negbin", "zeroinfl", "hurdle"])
def test_awkward_data_never_differ(never_differs, method):
    never_differs(method, ("missing", "rare_levels", "extreme_scales", "collinearity"), 5)


@pytest.mark.sweep
@pytest.mark.parametrize("awkward", AWKWARD)
@pytest.mark.parametrize("method", ["poisson", "negbin", "zeroinfl", "hurdle"])
def test_each_kind_of_awkward_data_never_differs(never_differs, method, awkward):
    never_differs(method, (awkward,), 12)


@pytest.mark.sweep
@pytest.mark.parametrize("method", ["poisson", "negbin", "zeroinfl", "hurdle"])
def test_well_posed_data_agree_and_at_most_5_percent_are_inconclusive(method):
    inconclusive = []

    @settings(max_examples=60)
    @given(problems(method))
    def run(problem):
        report = check(method, problem.data, **problem.options)
        assert report.verdict in ("agree", "inconclusive"), report
        assert report.quantities["loglik"].digits >= 10
        inconclusive.append(report.verdict == "inconclusive")

    run()
    assert np.mean(inconclusive) <= 0.05


def test_weights_act_as_repeated_rows_where_pscls_own_gradient_ignores_them():
    children = load_data("builtin:caries")
    options = {"formula": "dmft ~ age + motivation", "dist": "negbin"}
    report = check("zeroinfl", children, weights="brushing", **options)
    repeated = children.loc[children.index.repeat(children["brushing"])]
    theta = report.quantities["theta"]
    report.assert_ok()
    assert theta.r == pytest.approx(methods.zeroinfl(data=repeated, **options).theta)
    assert theta.r_default != pytest.approx(theta.r, rel=0.01)


def test_a_zero_part_that_is_not_identified_leaves_the_count_part_compared(articles):
    report = check("hurdle", articles, formula="art ~ ment | 1", zero_dist="negbin")
    assert report.verdict == "inconclusive"
    assert report.quantities["loglik"].verdict == "agree"
    assert report.quantities["coef"].digits >= 6
