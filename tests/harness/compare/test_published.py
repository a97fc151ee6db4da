import pandas as pd
import pytest

from rparity.harness import check
from rparity.methods import InputError

VALUES = {
    "aic": 1187.2449,
    "p": 0.0004,
    "share": 0.6318,
    "models": 1_572_864,
    "auc": 0.8012,
    "auc_ci": [0.6871, 0.9262],
    "coef": {"age": -0.1044},
    "se": {"age": 0.0213},
    "odds_ratio": {"age": 0.9009},
}
R = """function(data) list(aic = 1187.2449, p = 0.0004, share = 0.6318, models = 1572864,
  auc = 0.8012, auc_ci = c(0.6871, 0.9262), coef = c(age = -0.1044), se = c(age = 0.0213),
  odds_ratio = c(age = 0.9009))"""


def published(**figures):
    return check(data=pd.DataFrame({"x": [1]}), python=VALUES, r=R, published=figures)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("aic", "1187.2", "1187.3"),
        ("aic", "1187.24", "1187.20"),
        ("aic", "1,187", "1,188"),
        ("p", "<0.001", "<0.0001"),
        ("p", "\u2264 .001", ">0.05"),
        ("p", "4e-4", "4.1e-4"),
        ("p", "4 \u00d7 10^-4", "4 \u00d7 10^-5"),
        ("share", "63%", "63.0%"),
        ("models", "1.57 million", "2.6 million"),
        ("models", 1572864, 1572865),
        ("auc", "0.80 (0.69, 0.93)", "0.80 (0.69, 0.92)"),
        ("auc", "0.80 (0.69\u20130.93)", "0.81 (0.69\u20130.93)"),
        ("auc", "80% [69 to 93]", "80% [68 to 93]"),
        ("auc_ci", ["0.69", "0.93"], ["0.93", "0.69"]),
        ("coef", {"age": "\u22120.104"}, {"age": "0.104"}),
        ("coef", {"age": "-0.10** (0.02)"}, {"age": "-0.10** (0.03)"}),
        ("coef", {"age": "-0.10 (-0.15, -0.06)"}, {"age": "-0.10 (-0.15, 0.06)"}),
        ("odds_ratio", {"age": "0.90 (0.019)"}, {"age": "0.90 (0.020)"}),
    ],
)
def test_a_figure_is_checked_at_its_printed_precision(name, right, wrong):
    assert published(**{name: right}).verdict == "agree"
    report = published(**{name: wrong})
    assert report.verdict == "differ"
    assert f"published: {name}" in str(report)


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        ({"aic": 1187.2}, "in quotes"),
        ({"aic": "1187.2*"}, "no p-value"),
        ({"coef": {"age": "-0.10****"}}, "what 4 stars mean"),
        ({"aic": "about 1187"}, "not a figure"),
        ({"share": "0,632"}, "decimal point"),
        ({"aicc": "1"}, "Did you mean 'aic'"),
        ({"coef": {"agee": "1"}}, "Did you mean 'age'"),
        ({"auc_ci": "0.69"}, "not one number"),
        ({"aic": "1187 (1100, 1200)"}, "no interval"),
    ],
)
def test_a_figure_that_cannot_be_checked_is_refused(figures, message):
    with pytest.raises(InputError, match=message):
        published(**figures)


@pytest.mark.parametrize(
    ("figures", "verdict"),
    [
        ({"coef": {"a": "1.0*", "b": "2.0***"}}, "agree"),
        ({"coef": {"a": "1.0**"}}, "differ"),
        ({"coef": {"a": "1.0 (0.4)**"}}, "differ"),
        ({"coef": {"c": "3.0*"}}, "differ"),
        ({"coef": {"a": "1.0**", "c": "3.0*"}, "stars": [0.1, 0.05, 0.01]}, "agree"),
        ({"p": {"b": "2*10^-4"}}, "agree"),
    ],
)
def test_stars_are_a_bound_on_the_p_value(figures, verdict):
    python = {"coef": [1, 2, 3], "se": [0.4, 0.4, 0.4], "p": [0.03, 0.0002, 0.07]}
    r = """function(data) lapply(list(coef = 1:3, se = rep(0.4, 3), p = c(0.03, 0.0002, 0.07)),
      setNames, c("a", "b", "c"))"""
    assert (
        check(data=pd.DataFrame({"x": [1]}), python=python, r=r, published=figures).verdict
        == verdict
    )


def test_a_figure_that_only_default_r_gives_is_flagged():
    options = {"data": "r:pscl::bioChemists", "formula": "art ~ fem + ment", "dist": "negbin"}
    se = check("zeroinfl", **options).quantities["se"]
    label = (se.r_default / se.r - 1).abs().idxmax()
    printed = {"se": {label: f"{se.r_default[label]:.8f}"}}
    report = check("zeroinfl", published=printed, **options)
    assert (report.verdict, report.published[0].status) == ("agree", "only default R")
    assert "matches only default R" in str(report)
