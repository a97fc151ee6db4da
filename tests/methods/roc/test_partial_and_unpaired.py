"""Partial areas, and DeLong's test of independent samples."""

import pytest

from rparity.harness import check, load_data
from rparity.methods import InputError, roc, roc_test


@pytest.fixture(scope="module")
def patients():
    return load_data("r:pROC::aSAH")


@pytest.mark.parametrize(
    "options",
    [
        {"partial_auc": [1, 0.8], "partial_auc_focus": "se"},
        {"partial_auc": [75, 100], "percent": True, "partial_auc_correct": True},
        {"partial_auc": [0.995, 0.99]},
        {"percent": True},
    ],
)
def test_areas_agree_with_proc(patients, options):
    report = check("roc", patients, formula="outcome ~ s100b", **options)
    assert report.verdict == "agree"
    assert report.result.tables()["Area under the curve"]["auc"].item() == report.result.auc


def test_partial_areas_add_up_to_the_whole(patients):
    parts = [roc("outcome ~ wfns", patients, partial_auc=x).auc for x in ([0, 0.37], [0.37, 1])]
    assert sum(parts) == pytest.approx(roc("outcome ~ wfns", patients).auc)


@pytest.mark.filterwarnings("ignore:The curve is below the diagonal")
def test_an_area_below_the_diagonal_cannot_be_corrected(patients):
    options = {"partial_auc": [0.5, 0.9], "partial_auc_correct": True, "direction": ">"}
    assert check("roc", patients, formula="outcome ~ s100b", **options).verdict == "inconclusive"


def test_bounds_in_per_cent_need_percent(patients):
    with pytest.raises(InputError, match="from 0 to 1,"):
        roc("outcome ~ s100b", patients, partial_auc=[100, 80])


def test_two_groups_are_compared_each_on_its_own_rows(patients):
    is_male, marker = patients["gender"] == "Male", patients["s100b"]
    data = patients.assign(men=marker.where(is_male), women=marker.mask(is_male))
    assert check("roc_test", data, formula="outcome ~ men + women", paired=False).verdict == "agree"
    areas = roc_test("outcome ~ men + women", data, paired=False).auc
    assert areas["men"] == roc("outcome ~ s100b", patients[is_male]).auc
