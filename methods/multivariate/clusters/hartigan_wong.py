"""The k-means algorithm of Hartigan and Wong (1979), Applied Statistics algorithm AS 136.

A row moves when that lowers the sum of squares: when n2 / (n2 + 1) times its squared distance from
another centre is less than n1 / (n1 - 1) times that from its own. A sweep that tries every cluster
alternates with quick sweeps that try only each row's runner-up.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.compiled import compiled, routine
from .distances import CLOSE, cluster_means, exact_distance, nearest_two, rough_distance, run_cost

CONVERGED, EMPTY_CLUSTER, ITERATION_LIMIT, TRANSFER_LIMIT = 0, 1, 2, 4
"""The values of R's ``ifault``."""
QUICK_SWEEPS = 50
"""R gives up when one quick-transfer stage has made this many steps a row, as its warning shows."""


class _State(NamedTuple):
    own: Ints
    runner_up: Ints
    centres: Floats
    sizes: Floats
    leaving: Floats
    """n / (n - 1) for each cluster."""
    joining: Floats
    """n / (n + 1) for each cluster."""
    changed: Ints
    """Until which quick step each cluster counts as recently changed."""
    live: Ints
    """Until which step of the full sweep each cluster counts as recently changed."""


@compiled(cost=run_cost, error_model="numpy")
def hartigan_wong(points: Floats, centres: Floats, labels: Ints, limit: int) -> tuple[int, int]:
    """Improve two or more centres in place and fill ``labels``. Return iterations and a status."""
    n, k = len(points), len(centres)
    runner_up = np.empty(n, np.int64)
    for row in range(n):
        labels[row], runner_up[row] = nearest_two(points, row, centres)
    sizes = cluster_means(points, labels, centres)
    leaving, joining = np.empty(k), np.empty(k)
    changed, live = np.empty(k, np.int64), np.empty(k, np.int64)
    for cluster in range(k):
        if sizes[cluster] == 0:
            return 0, EMPTY_CLUSTER
        leaving[cluster] = sizes[cluster] / (sizes[cluster] - 1)
        joining[cluster] = sizes[cluster] / (sizes[cluster] + 1)
        live[cluster] = n + 1
    state = _State(labels, runner_up, centres, sizes, leaving, joining, changed, live)
    idle_steps, iterations, status = 0, limit + 1, ITERATION_LIMIT
    for iteration in range(1, limit + 1):
        idle_steps = _full_sweep(points, state, idle_steps)
        capped = False
        if idle_steps < n:
            moved, capped = _quick_sweeps(points, state)
            if capped or k == 2:
                idle_steps = n
            elif moved:
                idle_steps = 0
        if idle_steps == n:
            iterations, status = iteration, TRANSFER_LIMIT if capped else CONVERGED
            break
    cluster_means(points, labels, centres)
    return iterations, status


@routine(error_model="numpy")
def _full_sweep(points: Floats, state: _State, idle_steps: int) -> int:
    """Offer each row every live cluster. ``idle_steps`` counts those since a row last moved."""
    own, runner_up, centres, sizes, leaving, joining, changed, live = state
    n, k = len(points), len(centres)
    offered = np.empty(k, np.bool_)
    changed.fill(0)
    for row in range(n):
        step, home = row + 1, own[row]
        idle_steps += 1
        if sizes[home] > 1:
            best, least, next_least = runner_up[row], np.inf, np.inf
            for cluster in range(k):
                is_live = (step < live[home]) | (step < live[cluster])
                offered[cluster] = (cluster != home) & (is_live | (cluster == runner_up[row]))
                cost = rough_distance(points, row, centres, cluster) * joining[cluster]
                cost = cost if offered[cluster] else np.inf
                best = cluster if cost < least else best
                next_least = min(next_least, max(least, cost))
                least = min(least, cost)
            gain = rough_distance(points, row, centres, home) * leaving[home]
            if next_least <= least * CLOSE or _is_close(least, gain):
                best, least = _exact_offer(points, row, centres, joining, offered, runner_up[row])
                gain = exact_distance(points, row, centres, home) * leaving[home]
            runner_up[row] = best
            if least < gain:
                idle_steps = 0
                live[home] = live[best] = n + step
                changed[home] = changed[best] = step
                _move(points, row, state)
        if idle_steps == n:
            return idle_steps
    for cluster in range(k):
        live[cluster] -= n
    return idle_steps


@routine(error_model="numpy")
def _exact_offer(
    points: Floats, row: int, centres: Floats, joining: Floats, offered: Flags, runner_up: int
) -> tuple[int, float]:
    """Return the cheapest cluster to join and its cost, with R's rounding and its rule for ties."""
    best, least = runner_up, exact_distance(points, row, centres, runner_up) * joining[runner_up]
    for cluster in range(len(centres)):
        if offered[cluster] and cluster != runner_up:
            distance = exact_distance(points, row, centres, cluster)
            if distance < least / joining[cluster]:
                best, least = cluster, distance * joining[cluster]
    return best, least


@routine(error_model="numpy")
def _quick_sweeps(points: Floats, state: _State) -> tuple[bool, bool]:
    """Offer each row its runner-up until none moves. Say if any did, and if R's cap was reached.

    Most rows are far from the border, and cannot move until the two centres have travelled further
    than that margin. So each row notes the travel up to which it is safe, and is skipped till then.
    A centre's travel is the length of its path through its places at the start of each sweep, give
    or take its drift from the last of them.
    """
    own, runner_up, centres, sizes, leaving, joining, changed, live = state
    n, k = len(points), len(centres)
    safe_until, anchors = np.empty(n), centres.copy()
    travel, drift, reach = np.zeros(k), np.zeros(k), np.zeros(k)
    floors, shrink, grow = np.empty(k), np.empty(k), np.empty(k)
    _reset_margins(sizes, floors, shrink, grow, safe_until)
    step, last_move = 0, 0
    while True:
        for row in range(n):
            step += 1
            if step >= QUICK_SWEEPS * n:
                return last_move > 0, True
            home, other = own[row], runner_up[row]
            if (
                safe_until[row] <= reach[home] + reach[other]
                and step < max(changed[home], changed[other])
                and sizes[home] > 1
            ):
                near = rough_distance(points, row, centres, home)
                far = rough_distance(points, row, centres, other)
                margin = np.sqrt(far * shrink[other] * grow[home]) - np.sqrt(near)
                behind = travel[home] - drift[home] + travel[other] - drift[other]
                safe_until[row] = margin + behind
                if far * joining[other] <= near * leaving[home] * CLOSE:
                    if _is_close(far * joining[other], near * leaving[home]):
                        near = exact_distance(points, row, centres, home)
                        far = exact_distance(points, row, centres, other)
                    if far < near * leaving[home] / joining[other]:
                        last_move, safe_until[row] = step, -np.inf
                        _move(points, row, state)
                        for cluster in (home, other):
                            changed[cluster], live[cluster] = step + n, n + 1
                            drift[cluster] = np.sqrt(
                                rough_distance(anchors, cluster, centres, cluster)
                            )
                            reach[cluster] = (travel[cluster] + drift[cluster]) * CLOSE
                        if sizes[home] < floors[home]:
                            _reset_margins(sizes, floors, shrink, grow, safe_until)
            if step - last_move == n:
                return last_move > 0, False
        anchors = centres.copy()
        for cluster in range(k):
            travel[cluster] += drift[cluster]
            drift[cluster] = 0.0


@routine(error_model="numpy")
def _reset_margins(
    sizes: Floats, floors: Floats, shrink: Floats, grow: Floats, safe_until: Floats
) -> None:
    """Forget all margins, and bound the factors of new ones for as long as sizes stay on floors."""
    for cluster in range(len(sizes)):
        floor = floors[cluster] = np.ceil(0.75 * sizes[cluster])
        shrink[cluster] = floor / (floor + 1) / CLOSE
        grow[cluster] = (floor - 1) / floor
    safe_until.fill(-np.inf)


@routine(error_model="numpy")
def _move(points: Floats, row: int, state: _State) -> None:
    """Move a row to its runner-up, and update both centres with R's rounding."""
    home, other = state.own[row], state.runner_up[row]
    state.own[row], state.runner_up[row] = other, home
    for cluster, change in ((home, -1.0), (other, 1.0)):
        before = state.sizes[cluster]
        after = state.sizes[cluster] = before + change
        for j in range(points.shape[1]):
            total = state.centres[cluster, j] * before + change * points[row, j]
            state.centres[cluster, j] = total / after
        state.leaving[cluster] = after / (after - 1)
        state.joining[cluster] = after / (after + 1)


@routine(forceinline=True)
def _is_close(one: float, other: float) -> bool:
    return (one <= other * CLOSE) & (other <= one * CLOSE)
