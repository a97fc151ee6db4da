"""R's polishing, against answers that are known exactly."""

import numpy as np
import pandas as pd
import pytest

from rparity.reference import evaluate, script_source


def in_r(body, data=None):
    return evaluate(f"{script_source('core/regression')}\nfunction(data) {{ {body} }}", data)


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(1)
    x = rng.normal(size=200)
    return pd.DataFrame({"x": x, "y": rng.poisson(np.exp(0.5 + 0.4 * x))})


@pytest.mark.parametrize("column", ["data$x + 2000", "data$x * 1e6", "data$x * 1e-6"])
@pytest.mark.parametrize(("gradient", "rtol"), [("score", 1e-8), ("NULL", 1e-6)])
def test_polishing_survives_a_badly_scaled_predictor(counts, column, gradient, rtol):
    got = in_r(
        f"""x <- cbind(1, {column})
        loglik <- function(b) sum(dpois(data$y, exp(x %*% b), log = TRUE))
        score <- function(b) crossprod(x, data$y - exp(x %*% b))
        top <- polish(c(0, 0), loglik, {gradient})
        exact <- glm(data$y ~ 0 + x, poisson, control = list(epsilon = 1e-15))
        exact <- update(exact, start = coef(exact))
        list(converged = top$converged, ours = c(top$estimate, top$covariance),
             exact = unname(c(coef(exact), vcov(exact))))""",
        counts,
    )
    assert got["converged"]
    np.testing.assert_allclose(got["ours"], got["exact"], rtol=rtol)


def test_polishing_marks_only_the_parameters_of_a_flat_direction(counts):
    got = in_r(
        """top <- polish(c(3, 1, 1), function(b) -(b[1] - 1)^2 / 8 - (b[2] + b[3])^2)
        list(open = top$open, first = top$estimate[1], variance = top$covariance[1, 1])""",
        counts,
    )
    assert list(got["open"]) == [False, True, True]
    assert (got["first"], got["variance"]) == pytest.approx((1, 4))


def test_a_slope_without_a_top_is_not_called_converged(counts):
    assert not in_r("polish(0, function(b) b, function(b) 1, diag(1), maxit = 5)$converged", counts)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_separation_leaves_the_fit_of_the_other_rows(counts, link):
    data = counts.assign(g=np.arange(200) < 10)
    data["y"] = (data["y"] > 1) & ~data["g"]
    got = in_r(
        f"""family <- quote(binomial("{link}"))
        whole <- suppressWarnings(glm_answer(data, "y ~ x + g", family))
        rest <- glm_answer(data[!data$g, ], "y ~ x", family)
        pick <- function(a) unname(c(a$values$coef[1:2], a$values$se[1:2], a$values$loglik))
        list(open = whole$undetermined[[1]]$cells$coef, whole = pick(whole), rest = pick(rest),
             rest_open = length(rest$undetermined))""",
        data,
    )
    assert (got["open"], got["rest_open"]) == ("gTRUE", 0)
    np.testing.assert_allclose(got["whole"], got["rest"], rtol=1e-9)


def test_extreme_fitted_values_alone_are_no_evidence_of_separation():
    x = np.r_[-0.2, -0.1, 0.1, 0.2, -50, 50]
    data = pd.DataFrame({"x": x, "y": [0, 1, 0, 1, 0, 1]})
    body = 'length(suppressWarnings(glm_answer(data, "y ~ x", quote(binomial)))$undetermined)'
    assert in_r(body, data) == 0


def test_a_change_of_basis_keeps_the_digits_that_collinear_columns_cancel():
    rng = np.random.default_rng(0)
    large = 1e6 * rng.integers(1, 50, 100)
    data = pd.DataFrame({"large": large, "twin": 2 * large + rng.normal(0, 0.01, 100)})
    got = in_r("drop(in_basis(as.matrix(data), cbind(c(-2, 1)) * 100 / 3))", data)
    np.testing.assert_allclose(got, (data.twin - 2 * large) * 100 / 3, rtol=0, atol=1e-9)
