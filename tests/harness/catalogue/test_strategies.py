"""Every native method against live R, on generated problems."""

from collections import Counter
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity.harness import check
from rparity.harness.catalogue import Kind, all_methods
from rparity.harness.strategies import AWKWARD, problems
from rparity.methods import InputError

METHODS = {method.name: method for method in all_methods() if method.has_native}


def verdicts(name, strategy, examples):
    counts = Counter()
    margin = {"posterior": {"margin": 0.5, "reason": "short chains"}} if is_sampled(name) else {}

    @settings(max_examples=examples)
    @given(strategy)
    def run(problem):
        try:
            report = check(name, problem.data, options=problem.options, tolerance=margin)
        except InputError:
            counts["discarded"] += 1
            return
        assert report.verdict in ("agree", "inconclusive"), report
        counts[report.verdict] += 1

    run()
    return counts


def is_sampled(name):
    return any(each.rule.kind is Kind.MONTE_CARLO for each in METHODS[name].quantities)


def examples(name):
    """An example in JAGS costs as much as many of any other method's."""
    return max(settings().max_examples // 12, 1) if is_sampled(name) else settings().max_examples


@pytest.mark.hypothesis
@pytest.mark.parametrize("name", METHODS)
def test_well_posed_problems_agree_with_at_most_one_in_twenty_undecided(name):
    counts = verdicts(name, problems(name), examples(name))
    assert counts["agree"] >= 0.95 * counts.total(), counts


@pytest.mark.sweep
@pytest.mark.parametrize("name", METHODS)
def test_awkward_problems_never_differ_and_some_agree(name):
    kinds = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=2, unique=True)
    counts = verdicts(name, kinds.flatmap(partial(problems, name)), max(examples(name) // 2, 2))
    # Ties and gaps alone leave every estimate defined, so there `inconclusive` is no answer.
    mild = verdicts(name, problems(name, ["ties", "missing"]), max(examples(name) // 4, 2))
    assert counts["agree"] + counts["inconclusive"], counts
    assert mild["agree"] >= max(mild["inconclusive"], 1), mild


@pytest.mark.sweep
@pytest.mark.parametrize("name", [method.name for method in all_methods() if method.summarise])
@pytest.mark.parametrize("awkward", [[], ["ties", "missing"]])
def test_matrices_and_tables_of_generated_problems_agree(name, awkward):
    counts = Counter()

    @given(problems(name, awkward, summarised=True))
    def run(problem):
        options = {"correct": False} if name == "cmh" else problem.options
        report = check(name, problem.data, options=options)
        assert report.verdict in ("agree", "inconclusive"), report
        counts[report.verdict] += 1

    run()
    assert counts["agree"] >= 0.8 * counts.total(), counts
