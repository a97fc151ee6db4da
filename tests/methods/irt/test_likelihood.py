"""The compiled likelihood against sums over a very fine grid, and against mirt."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

from rparity.methods.irt.likelihood import evaluate, natural_scale
from rparity.methods.irt.mode import approach, laplace_factor
from rparity.methods.irt.model import EXACT, PRIORS, SAMPLING, Grid, build_model
from rparity.reference import evaluate as in_r

SLOPES = np.array([0.7, 1.5, 2.5, 1.1])
THRESHOLDS = np.array([[-1.0, 0.4], [-0.3, 0.2], [0.1, 1.2], [-0.8, 1.0]])


def model_of(occasions, x, priors=None):
    categories = np.nan_to_num(np.array(occasions), nan=-1).astype(int)
    count = categories.shape[2]
    return build_model(categories, np.array([range(count)] * len(x)), np.ones(count), x, priors)


def unconstrained(slopes, thresholds, *rest):
    cuts = slopes[:, None] * thresholds
    return np.concatenate([slopes, np.column_stack([cuts[:, 0], np.log(np.diff(cuts))]).flat, rest])


@pytest.fixture
def two(answers):
    rng = np.random.default_rng(1)
    x, traits = rng.normal(size=(30, 1)), rng.normal(size=(2, 30))
    occasions = [answers(rng, trait, SLOPES, THRESHOLDS) for trait in traits]
    occasions = [each.mask(rng.random(each.shape) < 0.1) for each in occasions]
    occasions[1].iloc[0] = np.nan
    occasions[0].iloc[1], occasions[1].iloc[1] = 0, 2
    return occasions, [np.hstack([x, 0 * x]), np.hstack([x, 1 + 0 * x])]


def test_items_that_ignore_the_trait_give_the_product_of_their_proportions():
    model = model_of([[[0, 1, 1], [1, 0, 1]]], [np.empty((2, 0))])
    # A cut point of log 3 gives the higher answer a chance of a quarter.
    value = evaluate(model, EXACT, np.array([0, 0, 0, *[np.log(3)] * 3]))[0]
    assert value == pytest.approx(4 * np.log(1 / 4) + 2 * np.log(3 / 4), abs=1e-12)


def test_one_occasion_matches_a_fine_sum(two, chances):
    (items, _), (x, _) = two
    traits = np.linspace(-12, 12, 2401)
    joint = chances(items, SLOPES, THRESHOLDS, traits) * norm.pdf(traits, 0.8 * x[:, :1]) * 0.01
    free = unconstrained(SLOPES, THRESHOLDS, 0.8)
    value, _, ((means, _),) = evaluate(model_of([items], [x[:, :1]]), EXACT, free)
    assert value == pytest.approx(np.log(joint.sum(axis=1)).sum(), abs=1e-10)
    np.testing.assert_allclose(means, joint @ traits / joint.sum(axis=1), atol=1e-10)


@pytest.mark.parametrize("correlation", [-0.7, 0.0, 0.6, 0.995])
def test_two_occasions_match_a_fine_double_sum(two, chances, correlation):
    occasions, x = two
    z, sd, coefs = np.linspace(-8, 8, 401), 1.3, np.array([0.5, -0.4])
    density = multivariate_normal(cov=[[1, correlation], [correlation, 1]])
    weights = density.pdf(np.dstack(np.meshgrid(z, z))) * 0.04**2
    expected = sum(
        np.log(
            chances(occasions[0].iloc[[i]], SLOPES, THRESHOLDS, x[0][i] @ coefs + z)
            @ weights
            @ chances(occasions[1].iloc[[i]], SLOPES, THRESHOLDS, x[1][i] @ coefs + sd * z).T
        ).item()
        for i in range(30)
    )
    free = unconstrained(SLOPES, THRESHOLDS, *coefs, np.log(sd), np.arctanh(correlation))
    assert evaluate(model_of(occasions, x), EXACT, free)[0] == pytest.approx(expected, abs=1e-8)


def test_two_occasions_match_mirts_two_correlated_traits(two):
    occasions, x = two
    expected = in_r(
        """function(data, slopes, intercepts) {
          fit <- function(...) mirt::mirt(data, mirt::mirt.model("F1 = 1-4\nF2 = 5-8\nCOV = F1*F2"),
                                          itemtype = "graded", verbose = FALSE, ...)
          table <- fit(pars = "values")
          table$value[table$name %in% c("a1", "a2") & table$est] <- slopes
          table$value[table$name %in% c("d1", "d2")] <- intercepts
          group <- match(c("MEAN_2", "COV_21", "COV_22"), table$name)
          table$value[group] <- c(-0.4, 0.6 * 1.3, 1.3^2)
          grid <- list(theta_lim = c(-9, 9))
          model <- fit(pars = table, TOL = NaN, quadpts = 121, technical = grid)
          mirt::extract.mirt(model, "logLik")
        }""",
        pd.concat([occasions[0], occasions[1].add_suffix("b")], axis=1),
        slopes=SLOPES.tolist(),
        intercepts=(-SLOPES[:, None] * THRESHOLDS).ravel().tolist(),
    )
    free = unconstrained(SLOPES, THRESHOLDS, 0, -0.4, np.log(1.3), np.arctanh(0.6))
    assert evaluate(model_of(occasions, x), EXACT, free)[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("priors", [None, PRIORS])
@pytest.mark.parametrize("last", [-0.9, 1.8])
def test_the_gradient_is_that_of_the_value(two, priors, last):
    model = model_of(*two, priors)
    free = unconstrained(SLOPES / 2, THRESHOLDS, 0.5, -0.4, 0.2, last)
    differences = [
        (evaluate(model, EXACT, free + move)[0] - evaluate(model, EXACT, free - move)[0]) / 2e-5
        for move in 1e-5 * np.eye(len(free))
    ]
    np.testing.assert_allclose(evaluate(model, EXACT, free)[1], differences, atol=1e-6)


def test_the_prior_is_the_stated_one_with_its_jacobian(two):
    def log_prior(free):
        natural = natural_scale(model_of(*two, PRIORS), free)
        slopes, cuts, coefs, (sd, correlation) = np.split(natural, [4, 12, 14])
        stated = norm.logpdf(
            np.concatenate([np.log(slopes), cuts / 5, coefs / 2, [2 * np.log(sd)]])
        )
        return stated.sum() + np.log(np.diff(cuts)[::2]).sum() + np.log(1 - correlation**2)

    def added(free):
        plain = np.concatenate([np.exp(free[:4]), free[4:]])
        with_prior = evaluate(model_of(*two, PRIORS), EXACT, free)[0]
        return with_prior - evaluate(model_of(*two), EXACT, plain)[0]

    one, other = np.random.default_rng(2).normal(0, 0.5, (2, 16))
    assert added(one) - added(other) == pytest.approx(log_prior(one) - log_prior(other), abs=1e-9)


@pytest.mark.parametrize(
    ("slopes", "correlation"),
    [
        ([1.5] * 14, None),
        ([6] * 14, None),
        ([12, 1, 1, 1.5, 1], None),
        ([0.5] * 4, None),
        ([5] * 6, 0.6),
        ([1.5] * 6, 0.999),
    ],
)
def test_quadrature_moves_no_posterior_mean_by_a_thousandth_of_an_sd(answers, slopes, correlation):
    rng = np.random.default_rng(3)
    traits, x = [rng.normal(size=500)], [np.empty((500, 0))]
    if correlation:
        traits.append(correlation * traits[0] + np.sqrt(1 - correlation**2) * rng.normal(size=500))
        x = [np.zeros((500, 1)), np.ones((500, 1))]
    model = model_of([answers(rng, each, slopes, [-1, 0, 0.7, 1.5]) for each in traits], x, PRIORS)
    mode = approach(model)
    draws = mode + rng.normal(size=(20, len(mode))) @ laplace_factor(model, mode).T
    finest = Grid(0.6, 9.0)
    errors = [
        evaluate(model, SAMPLING, each)[0] - evaluate(model, finest, each)[0] for each in draws
    ]
    # The Monte Carlo error of 4,000 independent draws is 0.016 SDs.
    assert np.std(errors) < 1e-3


@pytest.mark.parametrize("place", [0, 5, 12, 14, 15])
@pytest.mark.parametrize("value", [np.nan, np.inf, -1e9, 250.0, -250.0, 25.0])
def test_absurd_parameters_give_a_low_density_and_no_nan(two, place, value):
    model, free = model_of(*two, PRIORS), np.full(16, 0.1)
    sound = evaluate(model, SAMPLING, free)[0]
    free[place] = value
    assert evaluate(model, SAMPLING, free)[0] < sound
