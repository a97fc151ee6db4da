import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.decomposition import PCA

from rparity.harness import check, load_data, watch
from rparity.methods import InputError


@pytest.fixture(scope="module")
def arrests():
    return load_data("r:datasets::USArrests")[["Murder", "Assault", "UrbanPop", "Rape"]]


def own_causes(report):
    return " ".join(f"{each.code}: {each.text}" for each in report.causes if not each.about_r)


def test_each_call_agrees_in_each_form(arrests):
    holed = arrests.mask(arrests == 13.2)
    with watch() as found:
        PCA().fit(arrests)
        PCA(2, whiten=True).fit_transform(arrests.to_numpy())
        PCA(0.9).fit(arrests.to_numpy().tolist())
        sm.PCA(arrests)
        sm.PCA(arrests.to_numpy(), 2, standardize=False, demean=False, method="eig")
        sm.PCA(holed, 3, missing="drop-row", normalize=False)
        sm.PCA(arrests, weights=[1, 2, 1, 1])
    assert [report.verdict for report in found.reports] == ["agree"] * 6
    (weighted,) = found.unchecked_calls
    assert "weights" in weighted.reason


def test_a_fit_is_checked_from_the_object_or_says_what_to_add(arrests):
    assert check(sm.PCA(arrests, 2)).verdict == "agree"
    with pytest.raises(InputError, match="does not keep its data"):
        check(PCA().fit(arrests))


def test_digits_lost_to_a_large_mean_are_negligible(arrests):
    with watch() as found:
        PCA().fit(arrests + 1e5)
        PCA(svd_solver="full").fit(arrests + 1e5)
    assert [each.severity or each.verdict for each in found.reports] == ["negligible", "agree"]


def test_statsmodels_scaling_is_named_on_a_stated_question(arrests):
    causes = own_causes(check("prcomp", arrests))
    assert "scale. = TRUE" in causes
    assert "divisor N" in causes


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (lambda x: {"variance": np.linalg.eigvalsh(x.cov(ddof=0))[::-1]}, "divided by N"),
        (lambda x: {"scores": PCA(whiten=True).fit_transform(x)}, "to variance 1"),
        (lambda x: {"rotation": np.linalg.svd(x)[2].T}, "center = FALSE"),
        (lambda x: {"rotation": PCA().fit(x).components_}, "unexplained"),
        (lambda x: {"rotation": np.linalg.eigh(x.cov())[1]}, "unexplained"),
    ],
)
def test_a_mistake_gets_its_cause_or_none(arrests, values, words):
    report = check("prcomp", arrests, python=lambda data: values(data))
    assert report.verdict == "differ"
    assert words in own_causes(report)


def test_directions_that_wide_data_leave_free_are_inconclusive(arrests):
    assert (
        check("prcomp", arrests[:3], scale=False, python="scikit-learn").verdict == "inconclusive"
    )


def test_a_constant_column_cannot_be_scaled(arrests):
    with pytest.raises(InputError, match="'year' is constant"):
        check("prcomp", arrests.assign(year=1973), scale=True)
