import numpy as np
import pytest
from scipy import optimize, special, stats

from rparity.methods.core.likelihood.links import LINKS
from rparity.methods.core.na import is_na
from rparity.methods.counts.engine import CountData, CountModel, fit_counts

DISTS = ("poisson", "negbin", "geometric")
MODELS = [
    *(CountModel("glm", dist) for dist in DISTS),
    *(CountModel(kind, dist) for kind in ("zeroinfl", "hurdle") for dist in DISTS),
    *(CountModel(kind, "negbin", link) for kind in ("zeroinfl", "hurdle") for link in LINKS[1:]),
    *(CountModel("hurdle", zero_dist=dist) for dist in DISTS),
]
INVERSE_LINKS = {
    "logit": special.expit,
    "probit": stats.norm.cdf,
    "cloglog": stats.gumbel_l.cdf,
    "cauchit": stats.cauchy.cdf,
    "log": np.exp,
}


def simulate(n=700, seed=3):
    rng = np.random.default_rng(seed)
    x, z = rng.uniform(-1, 1, (2, n))
    exposure = rng.uniform(-0.3, 0.3, n)
    y = rng.poisson(rng.gamma(2, np.exp(1.5 + 0.5 * x + exposure) / 2))
    y *= rng.random(n) < special.expit(0.2 + 0.6 * z)
    count, zero = (np.column_stack([np.ones(n), column]) for column in (x, z))
    return CountData(y * 1.0, count, zero, rng.integers(0, 4, n) / 2, exposure, exposure / 3)


def count_law(dist, eta, log_theta):
    theta = np.exp(log_theta) if dist == "negbin" else 1.0
    mean = np.exp(eta)
    return stats.poisson(mean) if dist == "poisson" else stats.nbinom(theta, theta / (theta + mean))


def textbook_loglik(model, data, point):
    """The point is both parts' coefficients, then both log thetas."""
    law = count_law(model.dist, data.count @ point[:2] + data.count_offset, point[4])
    zeta, y = data.zero @ point[2:4] + data.zero_offset, data.y
    if model.zero_dist == "binomial":
        p = INVERSE_LINKS[model.link](zeta)
    else:
        p = count_law(model.zero_dist, zeta, point[5]).sf(0)
    chance = {
        "glm": law.pmf(y),
        "zeroinfl": p * (y == 0) + (1 - p) * law.pmf(y),
        "hurdle": np.where(y > 0, p * law.pmf(y) / law.sf(0), 1 - p),
    }
    return data.weights @ np.log(chance[model.kind])


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_each_model_has_the_maximum_of_its_textbook_likelihood(model):
    data = simulate()
    fit = fit_counts(model, data)
    thetas = [min(theta or 1.0, 1e7) for theta in (fit.theta, fit.theta_zero)]
    point = np.concatenate([np.resize(fit.coef, 4), np.log(thetas)])
    top = textbook_loglik(model, data, point)
    assert fit.loglik == pytest.approx(top, abs=1e-5 if fit.boundary else 1e-9)
    assert data.weights @ fit.distribution(data).log_prob(data.y) == pytest.approx(fit.loglik)
    for move in 1e-4 * np.vstack([np.eye(6), -np.eye(6)]):
        assert textbook_loglik(model, data, point + move) <= top + (1e-6 if fit.boundary else 0)


@pytest.mark.parametrize("link", LINKS)
def test_the_covariance_inverts_the_textbook_hessian(link):
    data, model = simulate(), CountModel("zeroinfl", "negbin", link)
    fit = fit_counts(model, data)
    point, moves = np.append(fit.count.parameters, 0), 1e-4 * np.eye(5, 6)

    def bend(a, b):
        corners = [(i * j, point + i * a + j * b) for i in (-1, 1) for j in (-1, 1)]
        return sum(sign * textbook_loglik(model, data, at) for sign, at in corners) / 4e-8

    hessian = np.array([[bend(a, b) for a in moves] for b in moves])
    np.testing.assert_allclose(fit.covariance(), np.linalg.inv(-hessian)[:4, :4], 1e-4, 1e-8)


@pytest.mark.parametrize("kind", ["glm", "zeroinfl", "hurdle"])
@pytest.mark.parametrize(("origin", "unit"), [(2000, 1), (0, 1e5), (0, 1e-9), (1.7e9, 1e3)])
def test_origin_and_unit_cost_no_accuracy(kind, origin, unit):
    data, model = simulate(), CountModel(kind, "negbin")
    change = np.array([[1, origin], [0, unit]])
    moved = CountData(data.y, data.count @ change, data.zero @ change)
    plain, fit = (
        fit_counts(model, CountData(data.y, data.count, data.zero)),
        fit_counts(model, moved),
    )
    assert fit.loglik == pytest.approx(plain.loglik, abs=1e-7)
    assert fit.coef[1] * unit == pytest.approx(plain.coef[1], rel=1e-8)
    assert fit.covariance()[1, 1] * unit**2 == pytest.approx(plain.covariance()[1, 1], rel=1e-8)


def test_counts_of_a_trillion_keep_the_log_likelihood_accurate():
    mean, step = 1e12, 1e6
    y = np.array([mean - step, mean + step] * 50)
    fit = fit_counts(CountModel(), CountData(y, np.ones((100, 1))))
    assert fit.loglik == pytest.approx(100 * stats.norm(0, step).logpdf(step), abs=1e-6)


def test_huge_overdispersed_counts_converge_to_the_gamma_limit():
    y = np.random.default_rng(0).gamma(2, 1e13, 200).round()
    fit = fit_counts(CountModel("glm", "negbin"), CountData(y, np.ones((200, 1))))
    shape, _, scale = stats.gamma.fit(y, floc=0)
    assert fit.converged
    assert fit.theta == pytest.approx(shape, rel=1e-8)
    assert fit.loglik == pytest.approx(stats.gamma(shape, scale=scale).logpdf(y).sum(), abs=1e-8)


def test_a_start_changes_nothing_and_a_lost_level_is_na():
    data, model = simulate(), CountModel("zeroinfl", "negbin")
    data = CountData(data.y, np.column_stack([data.count, np.arange(700) < 30]), data.zero)
    resample = data.reweighted(np.arange(700) >= 30)
    warm = fit_counts(model, resample, fit_counts(model, data))
    cold = fit_counts(model, data.take(np.arange(30, 700)))
    np.testing.assert_allclose(warm.coef, cold.coef, rtol=1e-9)
    assert is_na(warm.coef).tolist() == [False, False, True, False, False]
    assert warm.boundary == ("unidentified",)


def best_of_many_starts(data, rng, starts):
    def loss(point):
        theta, mean = (
            np.exp(np.clip(point[4], -9, 9)),
            np.exp(np.clip(data.count @ point[:2], -50, 50)),
        )
        count = (
            special.gammaln(data.y + theta) - special.gammaln(theta) - special.gammaln(data.y + 1)
        )
        count += data.y * np.log(mean / (mean + theta)) - theta * np.log1p(mean / theta)
        zeta = data.zero @ point[2:4]
        either = np.where(data.y > 0, count, np.logaddexp(zeta, count))
        return (np.logaddexp(0, zeta) - either).sum()

    scatter = rng.normal(size=(starts, 5)) * [0.3, 0.3, 4, 4, 1]
    return -min(optimize.minimize(loss, start).fun for start in scatter)


@pytest.mark.parametrize("sets", [4, pytest.param(60, marks=pytest.mark.sweep)])
def test_a_small_zero_inflated_fit_is_no_lower_than_many_random_starts(sets):
    for seed in range(sets):
        rng = np.random.default_rng(seed)
        matrix = np.column_stack([np.ones(70), rng.normal(size=70)])
        y = rng.poisson(rng.gamma(1.2, np.exp(matrix @ [0.6, 0.5]) / 1.2)) * (rng.random(70) > 0.2)
        data = CountData(y * 1.0, matrix, matrix)
        fit = fit_counts(CountModel("zeroinfl", "negbin"), data)
        assert fit.loglik >= best_of_many_starts(data, rng, 12) - 1e-6, seed


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["glm", "zeroinfl", "hurdle"])
def test_a_million_rows_give_the_estimates_of_their_weighted_form(kind):
    data, model = simulate(1000), CountModel(kind, "negbin")
    whole = fit_counts(model, data.take(np.tile(np.arange(1000), 1000)))
    short = fit_counts(model, data.reweighted(np.full(1000, 1000.0)))
    np.testing.assert_allclose(whole.coef, short.coef, rtol=1e-9)
    assert whole.loglik == pytest.approx(short.loglik, rel=1e-12)
