"""Diagonally weighted least squares for ordinal variables (Muthén, du Toit and Spisic 1997).

An ordinal variable is a normal one cut at thresholds. The model is fitted to the thresholds and
correlations of the normal ones, and to the means and covariances of any continuous variables.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.numerics.optimise import Derivatives
from .moments import Moments, Slopes
from .polychoric import Correlations
from .structure import SCALE, THRESHOLD, Cells, Group, Implied, reduced
from .table import Parameter, Variables


class OrdinalSample:
    """One group's statistics: each variable's thresholds, or mean and variance; then the pairs."""

    def __init__(self, stages: Correlations) -> None:
        margins, self.stages = stages.margins, stages
        self.n, size = len(margins[0].values), len(margins)
        is_ordinal = np.array([each.codes is not None for each in margins])
        self.ordinal, continuous = np.flatnonzero(is_ordinal), np.flatnonzero(~is_ordinal)
        counts = [len(each.estimate) for each in margins]
        self.starts, owner = np.cumsum([0, *counts[:-1]]), np.repeat(np.arange(size), counts)
        """Where each variable's own statistics begin."""
        i, j = np.triu_indices(size, 1)
        self.first, self.second = np.r_[owner, i], np.r_[owner, j]
        """The variables of each statistic."""
        self.is_pair = self.first != self.second
        self.is_threshold = is_ordinal[self.first] & ~self.is_pair
        self.of_cov = (~self.is_threshold).astype(np.float64)
        self.of_mean = -self.is_threshold.astype(np.float64)
        """A statistic's multiples of a covariance and of a mean, before it is standardised."""
        self.of_cov[self.starts[continuous]], self.of_mean[self.starts[continuous]] = 0, 1
        unit = np.eye(size)
        powers = (unit[self.first] + unit[self.second] * self.of_cov[:, None]) / 2
        self.powers = powers[:, self.ordinal]
        """The power of each ordinal variable's variance by which a statistic is divided."""

        own = np.concatenate([each.estimate for each in margins])
        mean, variance = np.zeros(size), np.ones(size)
        mean[continuous], variance[continuous] = own[self.starts[continuous] + [[0], [1]]]
        units = np.exp(powers @ np.log(variance))
        self.statistics = np.r_[own, stages.pairs * units[self.is_pair]]
        cov = np.diag(variance)
        cov[i, j] = cov[j, i] = self.statistics[self.is_pair]
        self.saturated = Moments(mean, cov)

        # A covariance varies with its correlation, and with the variance of a continuous variable.
        by_variance = (np.r_[0 * own, stages.pairs][:, None] * powers)[:, continuous]
        covariance = stages.covariance
        for _ in range(2 if len(continuous) else 0):
            covariance = (covariance + by_variance @ covariance[self.starts[continuous] + 1]).T
        self.se = np.sqrt(np.diag(covariance)) * units
        self.dependence = covariance / np.outer(*2 * [self.se / units])
        """The correlations between the statistics."""

    def misfit(self, fitted: Floats) -> Floats:
        """Return the residuals in standard errors, whose squares sum to the test statistic."""
        return np.asarray((self.statistics - fitted) / self.se * np.sqrt(1 - 1 / self.n))


@dataclass(frozen=True, eq=False)
class Linearised:
    """The fitted statistics, and their slopes along some cells and then the derived residuals."""

    fitted: Floats
    shrink: Floats
    """What standardising multiplies each by."""
    unscaled: Floats
    """The slopes, if the ordinal variables' variances stood still."""
    relative: Floats
    """The slopes of the logarithms of those variances."""
    jacobian: Floats


class OrdinalGroup(Group[OrdinalSample]):
    """A group fitted by least squares. Its objective is minus half the test statistic.

    In the delta parameterisation an ordinal variable's scale, 1 / SD, is a parameter, and its
    residual variance is derived, so it may predict nothing. In the theta parameterisation
    it is the other way about.
    """

    def __init__(
        self, parameters: Sequence[Parameter], variables: Variables, sample: OrdinalSample
    ) -> None:
        super().__init__(parameters, variables, sample)
        row = {each.key: at for at, each in enumerate(parameters)}
        names = [variables.observed[at] for at in sample.ordinal]
        self.scales = np.array([row[name, "~*~", name] for name in names])
        if not variables.theta:
            self.derived = np.array([row[name, "~~", name] for name in names])
        self.thresholds = np.array(
            [row[x, "|", f"t{k}"] for x in names for k in range(1, variables.categories[x])]
        )

    def implied(self, estimate: Floats) -> Implied:
        implied, ordinal = super().implied(estimate), self.sample.ordinal
        values, variances = implied.values, np.diag(implied.cov)[ordinal]
        if self.variables.theta:
            values[self.scales] = variances**-0.5
            return implied
        values[self.derived] = values[self.scales] ** -2 - variances
        return self.at(values)

    def admits(self, implied: Implied) -> bool:
        return bool((implied.values[self.scales] > 0).all() and np.isfinite(implied.cov).all())

    def fitted(self, implied: Implied) -> tuple[Floats, Floats]:
        """Return the model's value of each statistic, and the factor that standardised it."""
        sample = self.sample
        raw = sample.of_cov * implied.cov[sample.first, sample.second]
        raw += sample.of_mean * implied.mean[sample.first]
        raw[sample.is_threshold] += implied.values[self.thresholds]
        shrink = np.exp(2 * sample.powers @ np.log(implied.values[self.scales]))
        return raw * shrink, shrink

    def chain(self, implied: Implied, cells: Cells) -> Floats:
        if self.variables.theta:
            return super().chain(implied, cells)
        moves, ordinal = implied.directions(cells), self.sample.ordinal
        own = (cells.matrix == SCALE) & (cells.row == ordinal[:, None])
        wanted = -2 * own * cells.weight * implied.values[self.scales, None] ** -3
        return np.asarray(wanted - 2 * (moves.u * moves.v)[ordinal])

    def jacobian(self, implied: Implied) -> Floats:
        """Return the slopes of the fitted statistics along the free cells."""
        whole = self._linearised(implied, self.moving(self.free_cells)).jacobian
        return reduced(whole, self.chain(implied, self.free_cells))

    def _linearised(self, implied: Implied, cells: Cells) -> Linearised:
        sample, moves = self.sample, implied.directions(cells)
        u, v, i, j = moves.u, moves.v, sample.first, sample.second
        raw = sample.of_cov[:, None] * (u[i] * v[j] + u[j] * v[i])
        raw += sample.of_mean[:, None] * moves.mean[i]
        cuts = np.flatnonzero(cells.matrix == THRESHOLD)
        raw[sample.starts[cells.row[cuts]] + cells.column[cuts], cuts] = cells.weight[cuts]
        fitted, shrink = self.fitted(implied)
        unscaled = raw * shrink[:, None]
        relative = 2 * (u * v)[sample.ordinal] * implied.values[self.scales, None] ** 2
        jacobian = unscaled - (fitted[:, None] * sample.powers) @ relative
        return Linearised(fitted, shrink, unscaled, relative, jacobian)

    def derivatives(self, implied: Implied, cells: Cells, *, observed: bool) -> Derivatives:
        """As in lavaan, the objective weighs a group by n - 1, and expected information by n."""
        sample, moving, chain = self.sample, self.moving(cells), self.chain(implied, cells)
        line, weight = self._linearised(implied, moving), 1 - 1 / sample.n
        misfit, weighted = sample.misfit(line.fitted), line.jacobian / sample.se[:, None]
        gradient, information = np.sqrt(weight) * misfit @ weighted, weighted.T @ weighted
        if observed:
            pull = np.sqrt(weight) * misfit / sample.se
            bend = self._curvature(implied, moving, line, pull, gradient[len(cells.row) :])
            information = weight * information - bend
        information = reduced(reduced(information, chain).T, chain)
        return -float(misfit @ misfit) / 2, reduced(gradient, chain), information

    def _curvature(
        self, implied: Implied, cells: Cells, line: Linearised, pull: Floats, of_derived: Floats
    ) -> Floats:
        """Return the sum of the fitted statistics' second derivatives, each times its ``pull``."""
        sample, size, scales = self.sample, len(implied.moments.mean), implied.values[self.scales]
        spread = (pull * line.fitted)[:, None] * sample.powers
        crossed = line.unscaled.T @ (pull[:, None] * sample.powers) @ line.relative
        inner = sample.powers.T @ spread + np.diag(spread.sum(axis=0))
        total = line.relative.T @ inner @ line.relative - crossed - crossed.T
        of_variance = -spread.sum(axis=0) * scales**2
        if len(of_derived):
            # These slopes are the Lagrange multipliers that hold each variance to its scale.
            own = ((cells.matrix == SCALE) & (cells.row == sample.ordinal[:, None])) * cells.weight
            total += own.T * (6 * of_derived * scales**-4) @ own
            of_variance -= of_derived
        of_cov, raw = np.zeros((size, size)), pull * line.shrink
        np.add.at(of_cov, (sample.first, sample.second), raw * sample.of_cov / 2)
        of_cov[sample.ordinal, sample.ordinal] = of_variance / 2
        of_mean = np.bincount(sample.first, raw * sample.of_mean, size).astype(np.float64)
        return np.asarray(total + implied.curvature(cells, Slopes(0, of_mean, of_cov + of_cov.T)))

    def like_complete(self) -> Group:
        return self

    def misfit(self, implied: Implied) -> float:
        return float(np.sum(self.sample.misfit(self.fitted(implied)[0]) ** 2))

    @property
    def moments(self) -> int:
        return len(self.sample.statistics)
