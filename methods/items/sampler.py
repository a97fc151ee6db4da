"""Hamiltonian Monte Carlo on the marginal posterior.

With the traits integrated out the posterior is close to normal. So the sampler moves in coordinates
that the curvature at the mode makes round, and a quarter turn gives a nearly independent draw.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.likelihood.lanes import routine
from ..core.limits import check_limit
from ..core.parallel import map_tasks
from .likelihood import allocating, evaluate, log_density
from .mode import approach, laplace_factor
from .model import SAMPLING, Grid, Model

MOST_CHAINS = 64
MOST_ITERATIONS = 1_000_000
MOST_KEPT = 20_000_000
"""Draws times chains times parameters."""
MOST_WORK = 200_000_000_000
"""Iterations times chains times answers."""

_ACCEPTANCE = 0.87
_MOST_LEAPS = 100
_DIVERGENT = 1000.0
_ANSWERS_PER_TASK = 10_000_000


@dataclass(frozen=True)
class Schedule:
    """How much to sample. ``draws`` and ``warmup`` are per chain."""

    draws: int
    warmup: int
    chains: int
    seed: int
    jobs: int | None

    def __post_init__(self) -> None:
        allowed = {
            "draws": (10, MOST_ITERATIONS),
            "warmup": (0, MOST_ITERATIONS),
            "chains": (1, MOST_CHAINS),
            "seed": (-(2**31) + 1, 2**31 - 1),
        }
        for name, (least, most) in allowed.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InputError(f"{name} is {value:,}, but must be from {least:,} to {most:,}.")


@dataclass(frozen=True)
class Sample:
    """Unconstrained draws by chain, draw and parameter."""

    free: Floats
    divergences: int
    """The trajectories after warm-up that the integrator could not follow."""


def sample(model: Model, schedule: Schedule) -> Sample:
    """Warm up all chains together, then draw."""
    check_limit(
        int(schedule.draws) * schedule.chains * len(model.precision),
        MOST_KEPT,
        "draws times chains times parameters come to {}",
        "Take fewer draws.",
    )
    check_limit(
        int(schedule.draws + schedule.warmup) * int(schedule.chains) * model.rows.size,
        MOST_WORK,
        "iterations times chains times answers come to {}",
        "Take fewer draws, or use a sample of the rows.",
    )
    chains = _Chains(model, schedule)
    first = schedule.warmup * 2 // 3
    explored = chains.warm_up(first)
    if first >= 50:
        chains.factor = _adapted(chains.factor, explored[:, first // 5 :])
    chains.warm_up(schedule.warmup - first)
    free, errors = chains.advance(schedule.draws)
    return Sample(free, int((errors > _DIVERGENT).sum()))


class _Chains:
    """The chains' positions, and the step size and coordinates that they share."""

    def __init__(self, model: Model, schedule: Schedule) -> None:
        self.model, self.jobs = model, schedule.jobs
        self.rng = np.random.default_rng(int(schedule.seed) % 2**32)
        mode = approach(model)
        self.factor = laplace_factor(model, mode)
        self.step = len(mode) ** -0.25
        self.positions = np.array([self._dispersed(mode) for _ in range(schedule.chains)])

    def _dispersed(self, mode: Floats) -> Floats:
        """Start wider than the posterior, so that R-hat means something, but off no cliff."""
        move = 1.5 * self.factor @ self.rng.normal(size=len(mode))
        floor = evaluate(self.model, SAMPLING, mode)[0] - 2 * len(mode) - 10
        while evaluate(self.model, SAMPLING, mode + move)[0] < floor:
            move *= 0.8
        return np.asarray(mode + move)

    def warm_up(self, iterations: int) -> Floats:
        """Advance in short rounds, and after each move the step towards the target acceptance."""
        chains, size = self.positions.shape
        path = [np.empty((chains, 0, size))]
        length = max(20, iterations // 20)
        for number, done in enumerate(range(0, iterations, length)):
            free, errors = self.advance(min(length, iterations - done))
            rejected = 1 - np.exp(-np.maximum(errors, 0)).mean()
            # For a normal posterior the rejection rate goes as the square of the step.
            change = np.clip(np.sqrt((1 - _ACCEPTANCE) / max(rejected, 1e-3)), 0.5, 1.5)
            self.step = min(self.step * change ** (1 / np.sqrt(1 + number)), 1.0)
            path.append(free)
        return np.concatenate(path, axis=1)

    def advance(self, iterations: int) -> tuple[Floats, Floats]:
        """Return every chain's next draws, and the energy error of each trajectory."""
        chains, size = self.positions.shape
        free, errors = np.empty((chains, iterations, size)), np.empty((chains, iterations))
        length = int(np.clip(_ANSWERS_PER_TASK * self.step // self.model.rows.size, 1, 2000))
        for done in range(0, iterations, length):
            count = min(length, iterations - done)
            tasks = [
                (
                    self.model,
                    SAMPLING,
                    position,
                    self.factor,
                    float(self.step),
                    self.rng.normal(size=(count, size)),
                    self.rng.random((count, 3)),
                )
                for position in self.positions
            ]
            for chain, moved in enumerate(map_tasks(_run_chain, tasks, jobs=self.jobs)):
                free[chain, done : done + count], errors[chain, done : done + count] = moved
            self.positions = free[:, done + count - 1].copy()
        return free, errors


def _adapted(factor: Floats, explored: Floats) -> Floats:
    """Move the coordinates towards the draws' covariance, as far as that is more than noise."""
    size = len(factor)
    whitened = np.linalg.solve(factor, explored.reshape(-1, size).T)
    excess = np.cov(whitened) - np.eye(size)
    # Correlated draws count as half. Variances are few and are measured well, so they go apart.
    noise = 2 / whitened.shape[1]
    variances = np.diag(np.diag(excess))
    covariance = np.eye(size)
    for part, cells in ((variances, 2 * size), (excess - variances, size**2)):
        covariance += part * max(0.0, 1 - noise * cells / max((part**2).sum(), 1e-12))
    spread, axes = np.linalg.eigh(covariance)
    return np.ascontiguousarray(factor @ axes * np.sqrt(np.maximum(spread, 0.1)))


def _run_chain(
    model: Model,
    grid: Grid,
    start: Floats,
    factor: Floats,
    step: float,
    momenta: Floats,
    uniforms: Floats,
) -> tuple[Floats, Floats]:
    path, errors = np.empty(momenta.shape), np.empty(len(momenta))
    value, gradient, scores = evaluate(model, grid, start)
    factors = np.array([factor, factor.T], order="C")
    state = np.array([start, gradient])
    _transitions(
        model,
        grid,
        value,
        state,
        factors,
        step,
        momenta.copy(),
        uniforms.copy(),
        scores,
        path,
        errors,
    )
    return path, errors


@allocating
def _transitions(
    model: Model,
    grid: Grid,
    value: float,
    state: Floats,
    factors: Floats,
    step: float,
    momenta: Floats,
    uniforms: Floats,
    scores: Floats,
    path: Floats,
    errors: Floats,
) -> None:
    """Make one move for each row of ``momenta``. ``state`` is the position and its gradient."""
    trial = np.empty(state.shape)
    for move in range(len(momenta)):
        momentum = momenta[move]
        # A varied step gets into narrow places, and a varied time avoids closed orbits.
        stride = step * (0.6 + 0.6 * uniforms[move, 0])
        leaps = min(int((1.1 + 1.4 * uniforms[move, 1]) / stride + 0.5), _MOST_LEAPS)
        energy, reached = _kinetic(momentum) - value, value
        _copy(state, trial)
        _add_rows(momentum, factors[0], trial[1], stride / 2)
        for leap in range(leaps):
            _add_rows(trial[0], factors[1], momentum, stride)
            reached = log_density(model, grid, trial[0], trial[1], scores)
            if not -reached - energy < _DIVERGENT:
                break
            _add_rows(momentum, factors[0], trial[1], stride if leap < leaps - 1 else stride / 2)
        error = _kinetic(momentum) - reached - energy
        errors[move] = error if error < _DIVERGENT else math.inf
        if uniforms[move, 2] < math.exp(-errors[move]):
            value = reached
            _copy(trial, state)
        _copy(state[:1], path[move : move + 1])


@routine
def _kinetic(momentum: Floats) -> float:
    energy = 0.0
    for each in momentum:
        energy += 0.5 * each * each
    return energy


@routine
def _copy(source: Floats, target: Floats) -> None:
    for row in range(len(source)):
        for at in range(source.shape[1]):
            target[row, at] = source[row, at]


@routine
def _add_rows(target: Floats, rows: Floats, weights: Floats, scale: float) -> None:
    for row in range(len(rows)):
        weight = scale * weights[row]
        for at in range(len(target)):
            target[at] += weight * rows[row, at]
