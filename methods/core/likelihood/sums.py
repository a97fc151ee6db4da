"""Add the rows' terms up to a log-likelihood, a gradient and an information matrix."""

import math

from ..arrays import Floats, Ints
from .families import (
    binary_terms,
    blend,
    count_terms,
    dispersion_terms,
    inflate,
    zero_and_positive,
)
from .lanes import (
    WIDTH,
    any_lane,
    at_most,
    compact,
    inlined,
    load,
    routine,
    splat,
    store,
    total,
    where,
)
from .links import gate, tabulate
from .problem import (
    BINARY,
    BLOCK,
    CENSORED,
    COUNT_OFFSET,
    INFLATED,
    LOG_RESPONSE,
    LOGIT,
    NEGBIN,
    POISSON,
    RESPONSE,
    TRUNCATED,
    WEIGHT,
    ZERO_OFFSET,
    Model,
    Rows,
    Workspace,
)

# The rows of the scratch space: four for each linear predictor, then what joins them.
_PREDICTOR, _SCORE, _INFORMATION, _THETA_CROSS = range(4)
_SECOND, _CROSS, _LINK_TABLE = 4, 8, 9
_LOG_THETA_LIMIT = 100.0


@inlined
def parameter_count(model: Model) -> int:
    """Return the length of a model's estimate."""
    return len(model.first) + len(model.second) + (1 if model.dist == NEGBIN else 0)


@routine
def evaluate(rows: Rows, model: Model, work: Workspace, with_information: bool) -> float:
    """Return the log-likelihood at ``work.trial``, and leave its derivatives in ``work``."""
    compact()
    size, split = parameter_count(model), len(model.first)
    last, theta = size - 1, 1.0
    columns, scratch, information = rows.columns, work.scratch, work.information
    if model.dist == NEGBIN:
        theta = math.exp(min(max(work.trial[last], -_LOG_THETA_LIMIT), _LOG_THETA_LIMIT))
    for j in range(size):
        work.gradient[j] = 0.0
        for k in range(0, size if with_information else 0, WIDTH):
            store(information, j, k, splat(0.0))

    value = theta_score = theta_information = 0.0
    if model.family > CENSORED:
        if model.dist != POISSON:
            value, theta_score, theta_information = dispersion_terms(rows.levels, theta)
        value += rows.saturated
    parts = 2 if model.family == INFLATED else 1
    begin = rows.positives_from if model.family == TRUNCATED else 0
    for start in range(begin, columns.shape[1], BLOCK):
        length = min(BLOCK, columns.shape[1] - start)
        for part in range(parts):
            chosen = model.second if part else model.first
            offset = ZERO_OFFSET if part or model.family <= CENSORED else COUNT_OFFSET
            coefficients = work.trial[part * split :]
            _predict(rows, chosen, coefficients, offset, start, length, scratch, part * _SECOND)
        sums = _row_terms(rows, model, theta, start, length, scratch)
        value += sums[0]
        theta_score += sums[1]
        theta_information += sums[2]
        for part in range(parts):
            chosen, at, row = (model.second if part else model.first), part * split, part * _SECOND
            _add_totals(columns, chosen, start, length, scratch, row + _SCORE, work.gradient[at:])
            if not with_information:
                continue
            weight = row + _INFORMATION
            _add_products(columns, chosen, chosen, start, length, work, weight, at, at)
            if part:
                zeros = min(length, rows.zeros_until - start)
                _add_products(columns, model.first, chosen, start, zeros, work, _CROSS, 0, at)
            if model.dist == NEGBIN:
                for j in range(len(chosen)):
                    work.spare[j] = 0.0
                _add_totals(columns, chosen, start, length, scratch, row + _THETA_CROSS, work.spare)
                for j in range(len(chosen)):
                    information[at + j, last] += work.spare[j]
    if model.dist == NEGBIN:
        work.gradient[last] = theta_score
        if with_information:
            information[last, last] = theta_information
    return value


@routine
def _row_terms(
    rows: Rows, model: Model, theta: float, start: int, length: int, scratch: Floats
) -> tuple[float, float, float]:
    """Store a block's weighted derivatives. Return its value and the two sums for theta."""
    compact()
    family, fields = model.family, rows.fields
    gated = _SECOND if family == INFLATED else _PREDICTOR
    if model.link != LOGIT and family in (BINARY, INFLATED):
        tabulate(model.link, scratch, gated, _LINK_TABLE, length)
    value, theta_score, theta_information = splat(0.0), splat(0.0), splat(0.0)
    for i in range(0, length, WIDTH):
        y, weight = load(fields, RESPONSE, start + i), load(fields, WEIGHT, start + i)
        if family == BINARY:
            terms = binary_terms(at_most(y, 1.0), gate(model.link, scratch, gated, _LINK_TABLE, i))
        else:
            eta, log_y = load(scratch, _PREDICTOR, i), load(fields, LOG_RESPONSE, start + i)
            terms, mean = count_terms(model.dist, theta, eta, y, log_y)
            if family == INFLATED:
                chance = gate(model.link, scratch, gated, _LINK_TABLE, i)
                terms, zero = inflate(terms, chance, y, any_lane(y == 0.0))
                store(scratch, _SECOND + _SCORE, i, weight * zero.score)
                store(scratch, _SECOND + _INFORMATION, i, weight * zero.information)
                store(scratch, _SECOND + _THETA_CROSS, i, weight * zero.theta_cross)
                store(scratch, _CROSS, i, weight * zero.count_cross)
            elif family in (TRUNCATED, CENSORED):
                none, some = zero_and_positive(model.dist, theta, eta, mean)
                crossed = where(y > 0.0, 1.0, 0.0)
                if family == TRUNCATED:
                    terms = blend(crossed, terms, -crossed, some)
                else:
                    terms = blend(1.0 - crossed, none, crossed, some)
        value += weight * terms.value
        theta_score += weight * terms.theta_score
        theta_information += weight * terms.theta_information
        store(scratch, _SCORE, i, weight * terms.score)
        store(scratch, _INFORMATION, i, weight * terms.information)
        store(scratch, _THETA_CROSS, i, weight * terms.theta_cross)
    return total(value), total(theta_score), total(theta_information)


@routine
def _predict(
    rows: Rows,
    chosen: Ints,
    coefficients: Floats,
    offset: int,
    start: int,
    length: int,
    scratch: Floats,
    target: int,
) -> None:
    """Store a block's linear predictor, adding three columns in each pass."""
    compact()
    for i in range(0, length, WIDTH):
        store(scratch, target, i, load(rows.fields, offset, start + i))
    count, columns = len(chosen), rows.columns
    for j in range(0, count, 3):
        a, b, c = _three(chosen, j)
        times_a = coefficients[j]
        times_b = coefficients[j + 1] if j + 1 < count else 0.0
        times_c = coefficients[j + 2] if j + 2 < count else 0.0
        for i in range(0, length, WIDTH):
            eta = load(scratch, target, i) + times_a * load(columns, a, start + i)
            eta = eta + times_b * load(columns, b, start + i)
            store(scratch, target, i, eta + times_c * load(columns, c, start + i))


@routine
def _add_totals(
    columns: Floats, chosen: Ints, start: int, length: int, scratch: Floats, row: int, out: Floats
) -> None:
    """Add X'v to ``out``, where v is a row of the scratch space."""
    compact()
    for j in range(0, len(chosen), 3):
        a, b, c = _three(chosen, j)
        sum_a = sum_b = sum_c = splat(0.0)
        for i in range(0, length, WIDTH):
            v = load(scratch, row, i)
            sum_a += v * load(columns, a, start + i)
            sum_b += v * load(columns, b, start + i)
            sum_c += v * load(columns, c, start + i)
        _add_three(out, j, len(chosen), total(sum_a), total(sum_b), total(sum_c))


@routine
def _add_products(
    columns: Floats,
    left: Ints,
    right: Ints,
    start: int,
    length: int,
    work: Workspace,
    weight: int,
    top: int,
    side: int,
) -> None:
    """Add X'WZ to the information from cell (top, side), in tiles that fit the registers."""
    compact()
    symmetric = len(left) == len(right)
    for j in range(len(left) if symmetric else 0):
        symmetric = symmetric and left[j] == right[j]
    end = side + len(right)
    for j in range(0, len(left), 3):
        a, b, c = _three(left, j)
        for k in range(j if symmetric else 0, len(right), 3):
            d, e, f = _three(right, k)
            ad = ae = af = bd = be = bf = cd = ce = cf = splat(0.0)
            for i in range(start, start + length, WIDTH):
                w = load(work.scratch, weight, i - start)
                x, y, z = load(columns, d, i), load(columns, e, i), load(columns, f, i)
                u = w * load(columns, a, i)
                ad, ae, af = ad + u * x, ae + u * y, af + u * z
                u = w * load(columns, b, i)
                bd, be, bf = bd + u * x, be + u * y, bf + u * z
                u = w * load(columns, c, i)
                cd, ce, cf = cd + u * x, ce + u * y, cf + u * z
            out, row = work.information, top + j
            _add_three(out[row], side + k, end, total(ad), total(ae), total(af))
            if j + 1 < len(left):
                _add_three(out[row + 1], side + k, end, total(bd), total(be), total(bf))
            if j + 2 < len(left):
                _add_three(out[row + 2], side + k, end, total(cd), total(ce), total(cf))
    for j in range(len(left) if symmetric and top != side else 0):
        for k in range(j):
            work.information[top + j, side + k] = work.information[top + k, side + j]


@inlined
def _three(chosen: Ints, j: int) -> tuple[int, int, int]:
    """Return three columns from the j-th on, repeating the last where there are fewer."""
    last = len(chosen) - 1
    return chosen[j], chosen[min(j + 1, last)], chosen[min(j + 2, last)]


@inlined
def _add_three(out: Floats, j: int, end: int, a: float, b: float, c: float) -> None:
    out[j] += a
    if j + 1 < end:
        out[j + 1] += b
    if j + 2 < end:
        out[j + 2] += c
