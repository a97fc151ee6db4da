"""JAGS and Python set up the same parameters from awkward input. A few draws show the labels."""

import pandas as pd
import pytest

from rparity.harness import check

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

BEFORE, AFTER = ([f"{item}_{age}" for item in ("q3", "g1", "g3", "g5")] for age in (12, 15))
BOTH = {"items": BEFORE, "followup": AFTER}
WORDS = ["never", "once", "sometimes", "often", "daily"]


def in_words(data):
    def recode(column):
        return pd.Categorical.from_codes(column.fillna(-1).astype(int), WORDS, ordered=True)

    return data[BEFORE].apply(recode)


@pytest.mark.parametrize(
    ("method", "change", "options"),
    [
        ("grm_bayes", in_words, {"merge": ["often", "daily"]}),
        ("grm_change", lambda data: data[BEFORE + AFTER].clip(upper=1), BOTH),
        (
            "grm_invariance",
            lambda data: data.assign(q3_15=data["q3_15"].clip(1, 3), g1_12=0.0),
            BOTH | {"anchors": AFTER[2:]},
        ),
        (
            "grm_change",
            lambda data: data.assign(dmft_15=data["dmft_15"].drop(7)),
            BOTH
            | {
                "model": 2,
                "formula": "~ sex + dmft_12 + snacking_12",
                "followup_formula": "~ sex + dmft_15 + snacking_15",
                "anchors": BEFORE[1:],
            },
        ),
    ],
)
def test_both_sides_have_the_same_rows_and_parameters(study, method, change, options):
    report = check(method, change(study.iloc[:60]), draws=10, warmup=10, chains=1, **options)
    assert report.verdict == "inconclusive", report
    posterior = report.quantities["posterior"]
    assert set(posterior.python.index) == set(posterior.r.index)
