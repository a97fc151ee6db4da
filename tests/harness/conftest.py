import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from rparity.harness.cli import main


@pytest.fixture
def counts():
    """Simulated overdispersed counts, with a text predictor whose levels mix cases."""
    rng = np.random.default_rng(11)
    data = pd.DataFrame(
        {
            "x": rng.normal(size=120).round(4),
            "g": rng.choice(["control", "Drug", "placebo"], 120),
            "w": rng.integers(1, 4, 120),
        }
    )
    mean = np.exp(0.6 + 0.4 * data.x + 0.5 * (data.g == "Drug"))
    return data.assign(y=rng.negative_binomial(3, 3 / (3 + mean)))


@pytest.fixture
def project(tmp_path, monkeypatch, counts):
    """The current folder, holding counts.csv and a case file that agrees."""
    monkeypatch.chdir(tmp_path)
    counts.to_csv("counts.csv", index=False)
    (tmp_path / "model.toml").write_text(
        'method = "poisson"\ndata = "counts.csv"\n[options]\nformula = "y ~ x + g"\n'
    )
    return tmp_path


@pytest.fixture
def rparity():
    """Run the command in this process. Any traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)
