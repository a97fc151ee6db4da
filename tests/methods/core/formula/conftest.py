"""Data with every kind of column, and R's model matrices for it."""

import numpy as np
import pandas as pd
import pytest

from rparity.methods.core.formula import model_frame
from rparity.methods.core.rtypes.columns import as_factor
from rparity.reference import evaluate

MODEL_MATRIX = """function(data, formula, subset = "NULL") {
  library(splines)
  frame <- eval(bquote(
    model.frame(.(str2lang(formula)), data, subset = .(str2lang(subset)), drop.unused.levels = TRUE)
  ))
  x <- model.matrix(attr(frame, "terms"), frame)
  list(
    names = paste(colnames(x), collapse = "\\r"),
    terms = paste(labels(attr(frame, "terms")), collapse = "\\r"),
    values = c(0, 0, x), assign = c(0, 0, attr(x, "assign")),
    rows = as.numeric(rownames(frame)), offset = c(0, 0, model.offset(frame)),
    aliased = c(0, 0, with(qr(x, tol = 1e-11), sort(pivot[seq_along(pivot) > rank])))
  )
}"""


@pytest.fixture(scope="session")
def mixed():
    rng = np.random.default_rng(4)
    n = 60
    data = pd.DataFrame(
        {
            "y": rng.poisson(2, n),
            "x": rng.normal(size=n).round(2),
            "z": rng.uniform(0.5, 9, n).round(3),
            "year": rng.integers(1995, 2021, n),
            "k": rng.integers(1, 4, n),
            "g": rng.choice(["b", "A", "a"], n),
            "h": pd.Categorical(rng.choice(["yes", "no"], n), ["yes", "unused", "no"]),
            "o": pd.Categorical(rng.choice(list("dcba"), n), list("dcbae"), ordered=True),
            "flag": rng.random(n) < 0.5,
            "âge (ans)": rng.integers(20, 70, n).astype(float),
            "my group": rng.choice(["x y", 'q"r', "é"], n),
        }
    )
    data["gaps"] = data["z"].mask(rng.random(n) < 0.15) + rng.normal(size=n)
    data["holes"] = pd.Series(rng.choice(["u", "v"], n)).mask(rng.random(n) < 0.1)
    return data


@pytest.fixture(scope="session")
def in_r():
    """Call R on data whose text columns have become factors, as the harness sends them."""

    def call(code, data, **options):
        text = [name for name in data if pd.api.types.infer_dtype(data[name]) == "string"]
        return evaluate(code, data.assign(**{n: as_factor(data[n]) for n in text}), **options)

    return call


@pytest.fixture(scope="session")
def assert_as_in_r(in_r):
    def check(formula, data, subset=None):
        r = in_r(MODEL_MATRIX, data, formula=formula, subset=subset or "NULL")
        frame = model_frame(formula, data, subset=subset)
        design = frame.design
        assert "\r".join(design.terms) == r["terms"]
        assert "\r".join(design.names) == r["names"]
        assert design.assign.tolist() == r["assign"][2:].tolist()
        assert (frame.rows + 1).tolist() == r["rows"].tolist()
        expected = r["values"][2:].reshape(design.matrix.shape, order="F")
        scale = np.abs(expected).max(axis=0).clip(1)
        np.testing.assert_allclose(design.matrix / scale, expected / scale, rtol=0, atol=1e-12)
        offset = [] if design.offset is None else design.offset
        np.testing.assert_allclose(offset, r["offset"][2:], rtol=1e-14)
        return design, r["aliased"][2:] - 1

    return check
