"""A small table, and a way to read text as a file."""

import numpy as np
import pandas as pd
import pytest

from rparity.harness.reading import read_table


@pytest.fixture
def clean():
    return pd.DataFrame(
        {
            "dmft": [0, 3, 1, 0, 5, 2],
            "âge (ans)": [6.25, 7.5, 8.125, 6.75, np.nan, 9.5],
            "region": ["North", "São Paulo", "North", "None", "São Paulo", "None"],
            "income": [1250.5, 980.25, -2310.75, 1500, 12000.5, 860.1],
        }
    )


@pytest.fixture
def read(tmp_path):
    def read_text(content, name="data.csv", **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, settings)

    return read_text
