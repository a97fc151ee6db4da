import pytest

from rparity.cases import simulate
from rparity.methods import hurdle


def test_the_sample_has_the_papers_shape():
    children = simulate("caries")
    assert children.shape == (459, 19)
    assert children.notna().all(axis=None)
    assert (children["dmft"] == 0).mean() == pytest.approx(0.63, abs=0.01)


def test_99_of_the_558_recruited_children_are_incomplete():
    children = simulate("caries-recruited")
    assert (len(children), len(children.dropna())) == (558, 459)


def test_further_factors_leave_the_first_as_they_were():
    wider = simulate("caries", factors=30)
    assert wider.shape == (459, 31)
    assert wider.iloc[:, :19].equals(simulate("caries"))


def test_age_matters_unless_the_signal_is_removed():
    with_signal, without = (
        hurdle("dmft ~ age", simulate("caries", n=5000, signal=signal)) for signal in (1, 0)
    )
    assert with_signal.p["zero_age"] < 1e-20
    assert without.p["zero_age"] > 0.01
