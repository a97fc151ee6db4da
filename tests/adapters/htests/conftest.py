import warnings

import pytest

from rparity.harness import check, load_data, watch


@pytest.fixture
def births():
    return load_data("r:MASS::birthwt")


@pytest.fixture
def cars():
    return load_data("r:datasets::mtcars")


def _watched(analysis):
    with watch() as found, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        analysis()
    return found


@pytest.fixture
def agreeing():
    """Assert that a function makes so many calls and that all agree, and return their reports."""

    def run(analysis, count):
        found = _watched(analysis)
        assert not found.unchecked_calls, list(map(str, found.unchecked_calls))
        wrong = [str(report) for report in found.reports if report.verdict != "agree"]
        assert not wrong, "\n".join(wrong)
        assert len(found.reports) == count
        return found.reports

    return run


@pytest.fixture
def outcome():
    """Return the report of a function's one call, or the reason for which it is unchecked."""

    def run(analysis):
        found = _watched(analysis)
        (only,) = [*found.reports, *(call.reason for call in found.unchecked_calls)]
        return only

    return run


@pytest.fixture
def caught():
    """Assert that Python's values differ, for one cause that has these words."""

    def run(words, method, data, python, /, **options):
        report = check(method, data, python=python, **options)
        assert report.verdict == "differ", report
        assert [words in x.text for x in report.causes if not x.about_r] == [True], report

    return run
