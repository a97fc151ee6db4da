"""Every method against live R, on generated problems."""

from collections import Counter

import pytest
from hypothesis import given, settings

from rparity.harness import check
from rparity.harness.catalogue import Kind, all_methods
from rparity.harness.strategies import AWKWARD, problems
from rparity.methods import InputError

METHODS = {method.name: method for method in all_methods()}


def verdicts(name, awkward, examples):
    counts = Counter()

    @settings(max_examples=examples)
    @given(problems(name, awkward))
    def run(problem):
        try:
            report = check(name, problem.data, options=problem.options)
        except InputError:
            counts["discarded"] += 1
            return
        assert report.verdict in ("agree", "inconclusive"), report
        counts[report.verdict] += 1

    run()
    return counts


def examples(name):
    """A sampler's example costs as much as many of any other method's."""
    sampled = any(each.rule.kind is Kind.MONTE_CARLO for each in METHODS[name].quantities)
    return settings().max_examples // (7 if sampled else 1)


@pytest.mark.hypothesis
@pytest.mark.parametrize("name", METHODS)
def test_well_posed_problems_agree_with_at_most_one_in_twenty_undecided(name):
    counts = verdicts(name, (), examples(name))
    assert counts["agree"] >= 0.95 * counts.total(), counts


@pytest.mark.sweep
@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("awkward", AWKWARD)
def test_awkward_problems_never_differ(name, awkward):
    assert verdicts(name, [awkward], max(examples(name) // 10, 2)).total()
