import numpy as np
import pytest

from rparity.methods import InputError
from rparity.methods.core.numerics.rng import RStream
from rparity.reference import evaluate


def drawn_by_r(seed, code):
    return evaluate(f"function(seed) {{ set.seed(seed); as.numeric(c({code})) }}", seed=seed)


@pytest.mark.parametrize("seed", [0, 1, -7, 2**31 - 1, -(2**31) + 1])
def test_mixed_draws_are_identical_to_rs(seed):
    stream = RStream(seed)
    ours = [
        stream.runif(700),
        stream.sample(459, replace=True) + 1,
        stream.sample(459) + 1,
        stream.runif(1),
    ]
    theirs = drawn_by_r(seed, "runif(700), sample(459, replace = TRUE), sample(459), runif(1)")
    assert np.array_equal(np.concatenate(ours), theirs)


def test_normals_are_rs_to_rounding_into_the_far_tails():
    stream, theirs = RStream(3), drawn_by_r(3, "rnorm(1e6), runif(1)")
    assert np.abs(theirs).max() > 4.5
    assert np.abs(stream.rnorm(10**6) / theirs[:-1] - 1).max() < 2e-15
    assert stream.runif(1) == theirs[-1]


@pytest.mark.parametrize(
    ("n", "size", "replace"),
    [
        (1, 1, False),
        (1, 3, True),
        (5, 0, False),
        (32_768, 50, True),
        (32_769, 50, True),
        (65_536, 50, True),
        (70_000, 70_000, False),
        (10**7, 20_000, False),
        (10**7 + 1, 20_000, False),
        (2**40, 50, False),
        (4 * 10**15, 50, True),
    ],
)
def test_a_sample_is_rs_and_leaves_the_stream_where_r_does(n, size, replace):
    stream = RStream(11)
    ours = [*(stream.sample(n, size, replace) + 1), *stream.runif(2)]
    theirs = drawn_by_r(11, f"sample.int({n}, {size}, {str(replace).upper()}), runif(2)")
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("seed", [2**31, 1.5, True, None])
def test_a_seed_that_r_cannot_take_is_refused(seed):
    with pytest.raises(InputError, match="whole number between"):
        RStream(seed)


@pytest.mark.parametrize(("n", "size", "replace"), [(3, 4, False), (0, 1, True), (3, -1, True)])
def test_an_impossible_sample_is_refused(n, size, replace):
    with pytest.raises(InputError):
        RStream(1).sample(n, size, replace)
