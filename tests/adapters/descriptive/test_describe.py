import numpy as np
import pytest
from scipy import stats

from rparity.harness import check, load_data, watch
from rparity.methods import InputError

COLUMNS = ["Ozone", "Wind"]


@pytest.fixture(scope="module")
def air():
    return load_data("r:datasets::airquality")


def own_causes(report):
    return " ".join(f"{each.code}: {each.text}" for each in report.causes if not each.about_r)


def test_each_call_agrees_in_each_form(air):
    table, wind = air[["Wind", "Temp", "Day"]], air.Wind
    with watch() as found:
        stats.describe(table)
        stats.describe(air[COLUMNS], ddof=0, bias=False, nan_policy="omit")
        stats.describe(table.to_numpy(), axis=1, ddof=0)
        stats.sem(wind.tolist())
        stats.sem(air.Ozone, nan_policy="omit", ddof=0)
        stats.iqr(table)
        stats.iqr(table, axis=0, scale="normal", keepdims=True)
        stats.skew(np.ma.masked_invalid(air.Ozone.astype(float)))
        stats.kurtosis(wind, fisher=False, bias=False)
        stats.trim_mean(table, 0.25, axis=-1)
        stats.median_abs_deviation(wind, scale="normal")
        stats.variation(table)
    assert found.unchecked_calls == []
    assert [report.verdict for report in found.reports] == ["agree"] * 12


def test_what_r_cannot_be_asked_is_unchecked(air):
    with watch() as found:
        stats.iqr(air.Wind, rng=(10, 90))
        stats.iqr(air.Wind, interpolation="midpoint")
        stats.sem(air.Wind, ddof=2)
        stats.median_abs_deviation(air.Wind, center=np.mean)
    reasons = ["rng", "midpoint", "ddof", "center"]
    assert all(x in call.reason for x, call in zip(reasons, found.unchecked_calls, strict=True))


def test_a_missing_value_that_spreads_differs(air):
    with watch() as found:
        stats.describe(air[COLUMNS])
    (report,) = found.reports
    assert report.verdict == "differ"
    assert "rows-used: " in own_causes(report)
    assert "unexplained" not in own_causes(report)


def test_scipys_defaults_are_named_on_a_stated_question(air):
    causes = own_causes(check("describe", air, columns=COLUMNS, by="Month"))
    assert all(words in causes for words in ("with cv from", "of type 1", "1 as the MAD's"))


@pytest.mark.parametrize(
    ("name", "statistic", "words"),
    [
        ("sd", lambda x: x.dropna().std(ddof=0), "divisor"),
        ("skewness", lambda x: x.skew(), "of type 2"),
        ("q3", lambda x: np.nanquantile(x, 0.75, method="weibull"), "quantiles of type 6"),
        ("mean", lambda x: np.mean(x.to_numpy(dtype=float)), "makes its sample's statistics"),
        ("se", lambda x: x.std() / np.sqrt(len(x)), "the missing values counted"),
        ("median", lambda x: x.mean(), "unexplained"),
    ],
)
def test_a_mistake_in_a_table_one_gets_its_cause_or_none(air, name, statistic, words):
    def table(data, columns, by):
        return {name: data.astype(float).groupby(data[by])[columns].agg(statistic)}

    report = check("describe", air, columns=COLUMNS, by="Month", python=table)
    assert report.verdict == "differ"
    assert words in own_causes(report)


def test_a_constant_sample_is_diagnosed(air):
    with pytest.warns(RuntimeWarning), watch() as found:
        stats.describe([0.1] * 7)
    (report,) = found.reports
    assert report.verdict == "inconclusive"
    assert "constant" in str(report)


def test_text_is_refused(air):
    with pytest.raises(InputError, match="'place' holds text"):
        check("describe", air.assign(place="park"))
