import numpy as np
import pytest

from rparity.harness import load_data
from rparity.methods import InputError, hurdle, negbin, zeroinfl
from rparity.methods.core.na import is_na


@pytest.fixture(scope="module")
def children():
    return load_data("builtin:caries")


@pytest.mark.parametrize("dist", ["poisson", "negbin", "geometric"])
@pytest.mark.parametrize("fitter", [zeroinfl, hurdle])
def test_the_probabilities_give_the_mean_and_the_variance(fitter, dist, children):
    fit, counts = fitter("dmft ~ age + motivation", children, dist=dist), np.arange(300)
    table = fit.predict(type="prob", at=counts).to_numpy()
    np.testing.assert_allclose(table.sum(axis=1), 1, rtol=1e-12)
    np.testing.assert_allclose(table @ counts, fit.fitted, rtol=1e-11)
    np.testing.assert_allclose(table @ counts**2 - fit.fitted**2, fit.distribution().variance)
    proportion = fit.predict(type="zero") if fitter is hurdle else 1 - fit.predict(type="zero")
    np.testing.assert_allclose(proportion * fit.predict(type="count"), fit.fitted)


def test_new_rows_keep_their_index_and_an_incomplete_one_is_na(children):
    fit = hurdle("dmft ~ age | motivation", children)
    new = children[:3].drop(columns="dmft").set_axis(["a", "a", "b"])
    new["age"] = new["age"].where([True, False, True])
    assert fit.predict(new).index.tolist() == ["a", "a", "b"]
    assert is_na(fit.predict(new)).tolist() == [False, True, False]
    assert is_na(fit.predict(new, "prob")).all(axis=1).tolist() == [False, True, False]
    assert fit.predict(new).iloc[2] == pytest.approx(fit.fitted.iloc[2])


def test_probabilities_run_to_the_largest_count_by_default(children):
    table = negbin("dmft ~ age", children).predict(type="prob")
    assert list(table) == [str(count) for count in range(int(children["dmft"].max()) + 1)]


def test_the_link_is_the_log_of_the_mean(children):
    fit = negbin("dmft ~ age", children)
    np.testing.assert_allclose(np.exp(fit.predict(type="link")), fit.fitted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "zero"}, "cannot predict 'zero'"),
        ({"type": "probs"}, "Did you mean 'prob'"),
        ({"type": "prob", "at": [1.5]}, "whole counts"),
        ({"type": "prob", "at": range(10**6)}, "Name fewer counts"),
    ],
)
def test_an_impossible_prediction_is_refused(options, message, children):
    with pytest.raises(InputError, match=message):
        negbin("dmft ~ age", children).predict(**options)


def test_the_summary_shows_the_model_its_coefficients_and_theta(children):
    text = str(zeroinfl("dmft ~ age | motivation", children, dist="negbin", link="probit"))
    for expected in (
        "dmft ~ age | motivation",
        "probit link",
        "zero_motivationlow",
        "Theta",
        "BIC",
    ):
        assert expected in text
