"""Proper scoring rules for count forecasts (Czado, Gneiting and Held, 2009), on arrays."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ..core.arrays import Floats
from ..core.compiled import compiled
from .distribution import CountDistribution

RULES = ("logs", "qs", "sphs", "rps", "dss", "ses")
MEASURES = (*RULES, "rmse", "loglik")
WIDEST = 1e7
"""A forecast that reaches past this count takes too long to sum, and gets no score."""


@dataclass(frozen=True, eq=False)
class Scored:
    """How well a forecast does, with one row for each weighting of the data."""

    measures: Floats
    """The columns are ``MEASURES``."""
    observed: Floats
    """The frequencies of 0 to the largest count, and then of all above it."""
    expected: Floats


def score(forecast: CountDistribution, y: Floats, weightings: Floats) -> Scored:
    """Score a forecast of ``y`` under each row of weights. A row of weight 0 plays no part."""
    cells, theta = int(y.max()) + 2, forecast.theta
    with np.errstate(all="ignore"):
        centre = forecast.count_mean
        # Each probability is the one before times (base + growth * k) / (k + 1).
        growth = expit(forecast.eta - math.log(theta)) if theta < math.inf else np.zeros(len(y))
        base = theta * growth if theta < math.inf else centre
        (zero, one), log_y = np.ascontiguousarray(forecast.prob([0, 1]).T), forecast.log_prob(y)
        first, log_first = np.ones(len(y)), np.log(one)
        if not centre.max() < 100 * min(theta, 1.0):
            first = np.fmax(np.floor(centre - 10 * np.sqrt(centre + centre**2 / theta)), 1.0)
            log_first = np.where(reach(forecast) <= WIDEST, forecast.log_prob(first), np.nan)
        log_first[zero == 1] = -np.inf
        squares, ranked, expected = _sum_over_counts(
            zero, first, log_first, base, growth, y, weightings, cells
        )
        variance = forecast.variance
        variance = np.where(np.isneginf(forecast.eta) & (variance < 1e-12), 0.0, variance)
    measures, observed = _average(
        y, log_y, squares, ranked, forecast.mean, variance, weightings, expected
    )
    return Scored(measures, observed, expected)


def reach(forecast: CountDistribution) -> Floats:
    """Return for each row a count past which the tail is negligible."""
    centre, theta = forecast.count_mean, forecast.theta
    with np.errstate(all="ignore"):
        return centre + 10 * np.sqrt(centre + centre**2 / theta) + 25 * (1 + centre / theta)


def by_count(frequencies: Floats) -> pd.Series:
    """Label frequencies "0", "1", ... and the last, which holds the tail, as in ">13"."""
    largest = len(frequencies) - 2
    return pd.Series(frequencies, [*map(str, range(largest + 1)), f">{largest}"])


def pooled_tail(table: pd.DataFrame, rows: int = 31) -> pd.DataFrame:
    """Shorten a table of frequencies by count, for printing."""
    if len(table) <= rows + 1:
        return table
    return pd.concat([table.iloc[:rows], table.iloc[rows:].sum().to_frame(f">{rows - 1}").T])


@compiled(error_model="numpy")
def _average(
    y: Floats,
    log_y: Floats,
    squares: Floats,
    ranked: Floats,
    mean: Floats,
    variance: Floats,
    weightings: Floats,
    expected: Floats,
) -> tuple[Floats, Floats]:
    """Return the measures and the observed frequencies, and fill in the tail of ``expected``."""
    measures, observed = np.zeros((len(weightings), 8)), np.zeros(expected.shape)
    for i in range(len(y)):
        hit, error = math.exp(log_y[i]), (y[i] - mean[i]) ** 2
        # A forecast without variance is either infinitely good or infinitely bad.
        dss = -math.inf if error < 0.5 else math.inf
        if variance[i] != 0:
            dss = error / variance[i] + math.log(variance[i])
        sphs = -hit / math.sqrt(squares[i])
        rules = (-log_y[i], squares[i] - 2 * hit, sphs, ranked[i], dss, error)
        for j in range(len(weightings)):
            if weightings[j, i] > 0:
                observed[j, int(y[i])] += weightings[j, i]
                for k in range(6):
                    measures[j, k] += weightings[j, i] * rules[k]
    for j in range(len(weightings)):
        size, gaps = observed[j].sum(), 0.0
        expected[j, -1] = max(size - expected[j].sum(), 0.0)
        for k in range(expected.shape[1]):
            gaps += (observed[j, k] - expected[j, k]) ** 2
        measures[j, 6], measures[j, 7] = math.sqrt(gaps / expected.shape[1]), -measures[j, 0]
        for k in range(6):
            measures[j, k] /= size
    return measures, observed


@compiled()
def _sum_over_counts(
    zero: Floats,
    first: Floats,
    log_first: Floats,
    base: Floats,
    growth: Floats,
    y: Floats,
    weightings: Floats,
    cells: int,
) -> tuple[Floats, Floats, Floats]:
    """Return each row's sum of squared probabilities and ranked score, and the frequencies."""
    squares, ranked = np.full(len(y), np.nan), np.full(len(y), np.nan)
    expected = np.zeros((len(weightings), cells))
    for i in range(len(y)):
        k, log_p = first[i], log_first[i]
        if math.isnan(log_p):
            for j in range(len(weightings)):
                expected[j, 0] += math.nan if weightings[j, i] > 0 else 0.0
            continue
        # Far below a large mean, probabilities underflow.
        while -np.inf < log_p < -600 and base[i] + growth[i] * k > k + 1:
            log_p += math.log((base[i] + growth[i] * k) / (k + 1))
            k += 1
        p, below, square = math.exp(log_p), zero[i], zero[i] ** 2
        rank = min(y[i], k) * below**2 + max(k - y[i], 0.0) * (1 - below) ** 2
        for j in range(len(weightings)):
            expected[j, 0] += weightings[j, i] * below
        while p > 0:
            below, square = below + p, square + p * p
            rank += (below - (y[i] <= k)) ** 2
            if k < cells - 1:
                for j in range(len(weightings)):
                    expected[j, int(k)] += weightings[j, i] * p
            ratio = (base[i] + growth[i] * k) / (k + 1)
            p, k = p * ratio, k + 1
            if p < 1e-12 * (1 - max(ratio, growth[i])):
                break
        squares[i], ranked[i] = square, rank + max(y[i] - k, 0.0)
    return squares, ranked, expected
