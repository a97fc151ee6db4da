import pytest

from rparity.harness import load_data, watch


@pytest.fixture
def veterans():
    data = load_data("r:survival::veteran")
    return data.assign(entry=(data.time // 4) * (data.index % 2), count=data.index % 3 + 1)


@pytest.fixture
def watched():
    """Run a function under a watch, and return what was found."""

    def run(analysis):
        with watch() as found:
            analysis()
        return found

    return run
