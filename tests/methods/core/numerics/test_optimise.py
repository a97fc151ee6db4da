import numpy as np
import pytest

from rparity.methods.core.numerics.optimise import maximise

INFORMATION = np.array([[2.0, 1.0], [1.0, 2.0]])


def quadratic(point):
    gap = np.array([3.0, 0.0]) - point
    return -gap @ INFORMATION @ gap / 2, INFORMATION @ gap, INFORMATION


def test_a_parameter_is_held_at_its_bound_and_the_other_makes_up_for_it():
    optimum = maximise(quadratic, np.zeros(2), bounds=(-2.0, 2.0))
    assert optimum.converged
    assert optimum.estimate == pytest.approx([2.0, 0.5])
    assert optimum.at_bound.tolist() == [True, False]


def test_a_parameter_leaves_a_bound_that_it_does_not_press_against():
    optimum = maximise(quadratic, np.array([-5.0, 5.0]), bounds=(-5.0, 5.0))
    assert optimum.estimate == pytest.approx([3.0, 0.0])


def test_no_step_is_longer_than_the_limit():
    optimum = maximise(quadratic, np.zeros(2), max_step=0.5, max_iterations=2)
    assert optimum.estimate == pytest.approx([1.0, 0.0])
    assert not optimum.converged


def test_a_gradient_that_is_only_noise_ends_the_search():
    def noisy(point):
        return 0.0, np.full(1, 1e-7), np.eye(1)

    assert maximise(noisy, np.zeros(1), noise=1e-6).converged
    assert not maximise(noisy, np.zeros(1)).converged
