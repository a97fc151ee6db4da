import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.diagnostic import lilliefors

X, Y = np.random.default_rng(3).normal(size=(2, 300))


def test_calls_agree(births, cars, agreeing):
    def analysis():
        stats.kstest(X[:40], "norm")
        stats.kstest(X, "norm", (0.1, 1.1), method="asymp")
        stats.kstest(X, stats.norm(scale=1.2).cdf, alternative="less")
        stats.kstest(cars.mpg, "norm")
        stats.ks_1samp(births.lwt, stats.gamma.cdf, (18, 0, 7))
        stats.kstest(np.exp(X), "expon")
        stats.ks_2samp(X, Y)
        stats.kstest(cars.mpg, cars.qsec, alternative="less")
        lilliefors(births.lwt, pvalmethod="approx")

    tied = agreeing(analysis, 9)[7]
    assert [cause.code for cause in tied.causes] == ["ties"]


@pytest.mark.parametrize(
    ("analysis", "words"),
    [
        (lambda: stats.kstest(X, lambda x: stats.norm.cdf(x)), "Python function"),
        (lambda: stats.kstest(X, "expon", (-5, 2)), "no such loc"),
        (lambda: stats.ks_2samp(X, Y, method="asymp"), "approximation"),
        (lambda: lilliefors(X), "simulated table"),
    ],
)
def test_what_r_cannot_be_asked_is_unchecked(outcome, analysis, words):
    assert words in outcome(analysis)


@pytest.mark.parametrize(
    ("words", "mistake"),
    [
        ("exact = TRUE", lambda x: stats.kstest(x, "norm", (3000, 700))),
        ("No known", lambda x: stats.kstest(x, "norm", (3000, 750), method="asymp")),
    ],
)
def test_a_mistake_is_caught(births, caught, words, mistake):
    caught(words, "ks", births, mistake(births.bwt), x="bwt", parameters=[3000, 700])
