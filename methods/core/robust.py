"""Robust covariances of a regression's coefficients, with the options of R's sandwich package."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from .arrays import Floats
from .errors import InputError
from .formula import ModelFrame
from .na import NA
from .rtypes.columns import column

Vcov = Literal["HC0", "HC1", "HC2", "HC3", "cluster", "HAC"]
Cluster = str | Sequence[str]


@dataclass(frozen=True)
class Errors:
    """The kind of standard errors that a regression is asked for.

    Attributes:
        vcov: Robust errors, as R's sandwich package gives them: ``"HC0"`` to ``"HC3"``;
            ``"cluster"``; or Newey and West's ``"HAC"``, in the order of the rows. Every test and
            interval is then Wald's on those. By default the errors are the model's.
        cluster: One or more columns of clusters, for ``"cluster"``, ``"HC0"`` or ``"HC1"``.
        lag: For ``"HAC"``. By default it is estimated.
        prewhite: For ``"HAC"``, whether to prewhiten the scores. By default they are.
        adjust: The small-sample factor: G / (G - 1) for clusters, where it is on by default, or n /
            (n - k) for ``"HAC"``, where it is off.
    """

    vcov: Vcov | None = None
    cluster: Cluster | None = None
    lag: int | None = None
    prewhite: bool | None = None
    adjust: bool | None = None

    @property
    def cluster_columns(self) -> list[str]:
        return [self.cluster] if isinstance(self.cluster, str) else list(self.cluster or ())

    def check(self, frame: ModelFrame, data: pd.DataFrame) -> None:
        """Refuse options that contradict each other or do not suit the fitted rows."""
        hac, clustered = self.vcov == "HAC", bool(self.cluster_columns)
        clusters = self.vcov in ("cluster", "HC0", "HC1")
        for name, suits, need in (
            ("cluster", clusters and clustered, 'a column, and vcov = "cluster", "HC0" or "HC1"'),
            ("lag", hac and 0 <= (self.lag or 0) < len(frame.rows) - 1, _LAG),
            ("prewhite", hac, 'vcov = "HAC"'),
            ("adjust", hac or clustered, 'vcov = "HAC", or a cluster'),
        ):
            if getattr(self, name) is not None and not suits:
                raise InputError(f"{name} needs {need}.", option=name)
        if self.vcov == "cluster" and not clustered:
            raise InputError('vcov = "cluster" needs a column as cluster.', option="vcov")
        if self.vcov and frame.weights is not None and not frame.weights.all():
            raise InputError(
                "robust errors would count the rows of weight 0 as data. Drop those rows.",
                option="weights",
            )
        for name in self.cluster_columns:
            groups = column(data, name).iloc[frame.rows]
            if (missing := groups.isna().to_numpy()).any():
                where = frame.where(int(missing.argmax()))
                raise InputError(f"{where}: the cluster {name!r} is missing. Drop such rows.")
            if groups.nunique() < 2:
                raise InputError(f"{name!r} has one cluster, but clustered errors need several.")

    def covariance(
        self,
        own: pd.DataFrame,
        frame: ModelFrame,
        data: pd.DataFrame,
        information: Floats,
        score: Floats,
    ) -> pd.DataFrame:
        """Return the sandwich in place of a model's own covariance.

        ``information`` and ``score`` are each row's, with respect to its linear predictor.
        """
        kept, cells = ~frame.design.aliased, np.full(own.shape, NA)
        # An estimate at infinity leaves no sandwich.
        if np.isfinite(np.diag(own)[kept]).all():
            x = frame.design.matrix[:, kept]
            cells[np.ix_(kept, kept)] = self._sandwich(frame, data, x, information, score)
        return pd.DataFrame(cells, own.index, own.columns)

    def _sandwich(
        self, frame: ModelFrame, data: pd.DataFrame, x: Floats, information: Floats, score: Floats
    ) -> Floats:
        n, k = x.shape
        orthogonal, triangle = np.linalg.qr(x * np.sqrt(information)[:, None])
        # On orthogonal columns the bread is the identity, so collinear columns cost fewer digits.
        back = np.linalg.inv(triangle)
        scores = x @ back * score[:, None]
        if self.vcov == "HAC":
            slopes = frame.design.assign[~frame.design.aliased] > 0
            meat = self._newey_west(
                scores, triangle[:, slopes if slopes.any() else ...].sum(axis=1)
            )
            meat *= n / (n - k) if self.adjust else 1
        elif self.cluster_columns:
            meat = self._clustered(scores, data[self.cluster_columns].iloc[frame.rows])
            meat *= (n - 1) / (n - k) if self.vcov == "HC1" else 1
        else:
            power = {"HC2": 0.5, "HC3": 1.0}.get(str(self.vcov), 0.0)
            scores /= (1 - (orthogonal**2).sum(axis=1, keepdims=True)) ** power
            meat = scores.T @ scores * (n / (n - k) if self.vcov == "HC1" else 1)
        return np.asarray(back @ meat @ back.T)

    def _clustered(self, scores: Floats, groups: pd.DataFrame) -> Floats:
        """Several clusterings combine by inclusion and exclusion (Cameron and others, 2011)."""
        meat = np.zeros((scores.shape[1],) * 2)
        for size in range(1, groups.shape[1] + 1):
            for names in combinations(groups, size):
                keys = [groups[name].factorize()[0] for name in names]
                sums = pd.DataFrame(scores).groupby(keys).sum().to_numpy()
                factor = 1 if self.adjust is False else len(sums) / (len(sums) - 1)
                meat -= (-1) ** size * factor * sums.T @ sums
        return meat

    def _newey_west(self, scores: Floats, slopes: Floats) -> Floats:
        """Bartlett's kernel, with the prewhitening and the lag of Newey and West (1994)."""
        n, whiten = len(scores), self.prewhite is not False
        colour = np.eye(scores.shape[1])
        if whiten:
            ar = np.linalg.lstsq(scores[:-1], scores[1:], rcond=None)[0]
            scores, colour = scores[1:] - scores[:-1] @ ar, np.linalg.inv(colour - ar)
        lag = self.lag
        if lag is None:
            series, lags = scores @ slopes, np.arange(int((4 - whiten) * (n / 100) ** (2 / 9)) + 1)
            moments = np.array([series[j:] @ series[: len(series) - j] for j in lags])
            ratio = 2 * lags @ moments / (2 * moments.sum() - moments[0])
            lag = int(1.1447 * (ratio**2 * n) ** (1 / 3))
        meat = scores.T @ scores
        for j in range(1, min(lag + 1, len(scores))):
            product = scores[j:].T @ scores[:-j]
            meat += (1 - j / (lag + 1)) * (product + product.T)
        return np.asarray(colour.T @ meat @ colour)


_LAG = 'vcov = "HAC", and a value from 0 to two less than the number of rows'
