"""Hamiltonian Monte Carlo on the marginal posterior.

With the traits integrated out the posterior is close to normal. So the sampler moves in coordinates
that the curvature at the mode makes round, and a quarter turn gives a nearly independent draw.
The motion under a normal density is a rotation and is made exactly, so only what departs from it
limits the step (split HMC: Shahbaba, Lan, Johnson and Neal, 2014).
"""

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.likelihood.lanes import routine
from ..core.limits import MCMC_CELLS, MCMC_CHAINS, MCMC_ITERATIONS, MCMC_WORK, check_limit
from ..core.parallel import map_tasks
from .likelihood import allocating, evaluate, log_density
from .mode import approach, laplace_factor
from .model import SAMPLING, Grid, Model

_ACCEPTANCE = 0.9
_LONGEST_STEP = 0.9
_SHORT_STEP, _SHORT_PROPORTION = 0.35, 0.15
_MOST_LEAPFROG_STEPS = 100
_DIVERGENT = 1000.0
_ANSWERS_PER_TASK = 10_000_000

Frame = tuple[Floats, Floats, Floats]
"""The centre of the coordinates, their axes as rows, and the transpose of that."""


@dataclass(frozen=True)
class Schedule:
    """How much to sample.

    Attributes:
        draws, warmup: The draws to keep from each chain, and the iterations before them.
        chains: The number of chains.
        seed: It fixes the draws.
    """

    draws: int
    warmup: int
    chains: int
    seed: int
    jobs: int | None

    def __post_init__(self) -> None:
        allowed = {
            "draws": (10, MCMC_ITERATIONS),
            "warmup": (0, MCMC_ITERATIONS),
            "chains": (1, MCMC_CHAINS),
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
        MCMC_CELLS,
        "draws times chains times parameters come to {}",
        "Take fewer draws.",
    )
    check_limit(
        int(schedule.draws + schedule.warmup) * int(schedule.chains) * model.rows.size,
        MCMC_WORK,
        "iterations times chains times answers come to {}",
        "Take fewer draws, or use a sample of the rows.",
    )
    chains = _Chains(model, schedule)
    first = schedule.warmup * 2 // 3
    explored = chains.warm_up(first)
    if first >= 50:
        chains.adapt(explored[:, first // 5 :].reshape(-1, explored.shape[2]))
    chains.warm_up(schedule.warmup - first)
    path, errors = chains.advance(schedule.draws)
    return Sample(chains.centre + path @ chains.axes, int((errors > _DIVERGENT).sum()))


class _Chains:
    """The chains' positions, in shared coordinates: parameters are ``centre + position @ axes``."""

    def __init__(self, model: Model, schedule: Schedule) -> None:
        self.model, self.jobs = model, schedule.jobs
        self.rng = np.random.default_rng(int(schedule.seed) % 2**32)
        self.centre = approach(model)
        self.axes = laplace_factor(model, self.centre).T
        self.step = min(1.5 * len(self.centre) ** -0.25, _LONGEST_STEP)
        self.positions = np.array([self._dispersed() for _ in range(schedule.chains)])

    def _dispersed(self) -> Floats:
        """Start wider than the posterior, so that R-hat means something, but off no cliff."""
        position = 1.5 * self.rng.normal(size=len(self.centre))
        floor = evaluate(self.model, SAMPLING, self.centre)[0] - 2 * len(position) - 10
        while evaluate(self.model, SAMPLING, self.centre + position @ self.axes)[0] < floor:
            position *= 0.8
        return position

    def warm_up(self, iterations: int) -> Floats:
        """Advance in short rounds, and after each move the step towards the target acceptance."""
        chains, size = self.positions.shape
        paths = [np.empty((chains, 0, size))]
        length = max(20, iterations // 20)
        for number, done in enumerate(range(0, iterations, length)):
            path, errors = self.advance(min(length, iterations - done))
            rejected = 1 - np.exp(-np.maximum(errors, 0)).mean()
            # The rejection rate goes as the square of the step.
            change = np.clip(np.sqrt((1 - _ACCEPTANCE) / max(rejected, 1e-3)), 0.5, 1.5)
            self.step = min(self.step * change ** (1 / np.sqrt(1 + number)), _LONGEST_STEP)
            paths.append(path)
        return np.concatenate(paths, axis=1)

    def adapt(self, explored: Floats) -> None:
        """Move the coordinates towards the draws' moments, as far as they are more than noise."""
        count, size = explored.shape

        def shrunk(departure: Floats, cells: int) -> Floats:
            # Correlated draws count as half.
            noise = 2 * cells / count
            return departure * max(0.0, 1 - noise / max(float((departure**2).sum()), 1e-12))

        excess = np.cov(explored.T) - np.eye(size)
        variances = np.diag(np.diag(excess))
        covariance = (
            np.eye(size) + shrunk(variances, 2 * size) + shrunk(excess - variances, size**2)
        )
        spread, turn = np.linalg.eigh(covariance)
        spread, mean = np.sqrt(np.maximum(spread, 0.1)), shrunk(explored.mean(axis=0), size)
        self.positions = (self.positions - mean) @ turn / spread
        self.centre, self.axes = self.centre + mean @ self.axes, (turn * spread).T @ self.axes

    def advance(self, iterations: int) -> tuple[Floats, Floats]:
        """Return every chain's next positions, and the energy error of each trajectory."""
        chains, size = self.positions.shape
        path, errors = np.empty((chains, iterations, size)), np.empty((chains, iterations))
        frame = (self.centre, np.array(self.axes, order="C"), np.array(self.axes.T, order="C"))
        length = int(np.clip(_ANSWERS_PER_TASK * self.step // self.model.rows.size, 1, 2000))
        for done in range(0, iterations, length):
            count = min(length, iterations - done)
            tasks = [
                (
                    self.model,
                    frame,
                    position,
                    float(self.step),
                    self.rng.normal(size=(count, size)),
                    self.rng.random((count, 3)),
                )
                for position in self.positions
            ]
            for chain, moved in enumerate(map_tasks(_run_chain, tasks, jobs=self.jobs)):
                path[chain, done : done + count], errors[chain, done : done + count] = moved
            self.positions = path[:, done + count - 1].copy()
        return path, errors


def _run_chain(
    model: Model, frame: Frame, start: Floats, step: float, momenta: Floats, uniforms: Floats
) -> tuple[Floats, Floats]:
    path, errors = np.empty(momenta.shape), np.empty(len(momenta))
    value, gradient, scores = evaluate(model, SAMPLING, frame[0] + start @ frame[1])
    state = np.array([start, frame[1] @ gradient + start])
    _transitions(
        model, SAMPLING, frame, value, state, step, momenta.copy(), uniforms, scores, path, errors
    )
    return path, errors


@allocating
def _transitions(
    model: Model,
    grid: Grid,
    frame: Frame,
    value: float,
    state: Floats,
    step: float,
    momenta: Floats,
    uniforms: Floats,
    scores: Floats,
    path: Floats,
    errors: Floats,
) -> None:
    """Make one move for each row of ``momenta``.

    ``state`` is the position, and the force there beyond that of a standard normal density.
    """
    trial, work = np.empty(state.shape), np.empty(state.shape)
    position, force, free, gradient = trial[0], trial[1], work[0], work[1]
    for move in range(len(momenta)):
        momentum = momenta[move]
        # Far out in a long tail only a short step is accepted. A varied time avoids closed orbits.
        stride = step * (
            _SHORT_STEP if uniforms[move, 0] < _SHORT_PROPORTION else 0.7 + uniforms[move, 0] / 2
        )
        leapfrog_steps = min(int((1.3 + uniforms[move, 1]) / stride + 0.5), _MOST_LEAPFROG_STEPS)
        cos, sin = math.cos(stride), math.sin(stride)
        energy, reached = _kinetic(momentum) - value, value
        _copy(state, trial)
        for _ in range(leapfrog_steps):
            for at in range(len(position)):
                pushed = momentum[at] + stride / 2 * force[at]
                momentum[at] = cos * pushed - sin * position[at]
                position[at] = cos * position[at] + sin * pushed
            _combine(free, frame[0], frame[1], position)
            reached = log_density(model, grid, free, gradient, scores)
            if not -reached - energy < _DIVERGENT:
                break
            _combine(force, position, frame[2], gradient)
            for at in range(len(position)):
                momentum[at] += stride / 2 * force[at]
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
def _combine(target: Floats, base: Floats, rows: Floats, weights: Floats) -> None:
    """Set ``target`` to ``base + weights @ rows``."""
    for at in range(len(target)):
        target[at] = base[at]
    for row in range(len(rows)):
        weight = weights[row]
        for at in range(len(target)):
            target[at] += weight * rows[row, at]
