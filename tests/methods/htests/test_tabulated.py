"""Counts that are already tabulated are not taken for subjects."""

import pandas as pd
import pytest

from rparity.harness import check
from rparity.methods import InputError, chisq, kappa

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

LONG = pd.DataFrame({"a": list("xxyy"), "b": list("xyxy"), "people": [12, 5, 7, 9]})
WIDE = pd.DataFrame({"was": ["yes", "no"], "yes": [30, 12], "no": [12, 45]})


@pytest.mark.parametrize("python", ["native", "scipy"])
@pytest.mark.parametrize("counts", [[20, 15, 25], [10, 10, 10, 12], [8, 9, 5, 8, 7, 3], [0.3, 0.7]])
def test_a_vector_of_counts_is_refused(counts, python):
    with pytest.raises(InputError, match="'x' seems to hold counts"):
        check("chisq", pd.DataFrame({"x": counts}), x="x", python=python)


@pytest.mark.parametrize("python", ["native", lambda data, **_: {"n": len(data)}])
@pytest.mark.parametrize("method", ["chisq", "mcnemar", "kappa"])
def test_a_table_is_refused_in_either_form(method, python):
    with pytest.raises(InputError, match="Set weights to 'people'"):
        check(method, LONG, x="a", y="b", python=python)
    with pytest.raises(InputError, match="'yes', 'no' seem to hold counts"):
        check(method, WIDE, x="yes", y="no", python=python)


def test_small_counts_are_not_taken_for_codes():
    with pytest.raises(InputError, match="seem to hold counts"):
        chisq(pd.DataFrame({"milk": [3, 1], "tea": [1, 3]}), x="milk", y="tea")


def test_one_of_rs_tables_needs_its_counts_as_weights():
    case = {"method": "chisq", "data": "r:datasets::HairEyeColor", "x": "Hair", "y": "Eye"}
    with pytest.raises(InputError, match="Set weights to 'Freq'"):
        check(**case)
    assert check(**case, weights="Freq").quantities["n"].r == 592


def test_small_samples_of_subjects_pass():
    rolls = pd.DataFrame({"face": [1, 2, 2, 4, 5, 6, 6, 3], "dose": [10, 20] * 4, "age": range(8)})
    assert chisq(rolls, x="face").n == chisq(rolls, x="dose", p=[0.5, 0.5]).n == 8
    assert chisq(rolls.astype("category"), x="dose").n == 8
    assert kappa(pd.DataFrame({"a": [10, 20, 30, 20], "b": [10, 30, 30, 20]}), x="a", y="b").n == 4
    assert chisq(LONG.assign(name=list("pqrs")), x="a", y="b").n == 4
