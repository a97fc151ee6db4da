"""The rows that a subset chooses, and matrix columns."""

import re

import numpy as np
import pytest

from rparity.methods import InputError
from rparity.methods.core.formula import formula_columns, model_frame


@pytest.mark.parametrize(
    ("formula", "subset"),
    [
        ("y ~ poly(z, 2) + ns(x, 3) + scale(z) + I(x - mean(x)) + cut(z, 3)", "x > 0"),
        ("y ~ g + o + factor(k)", 'g != "a" & o < "b" & k %in% c(2, 3)'),
        ("y ~ C(g, sum) + C(o, , 1)", 'g %in% c("b", "A")'),
        ("y ~ x + holes", "gaps > 4 | flag"),
        ("y ~ x", "!(gaps > median(z))"),
        ("y ~ gaps", "-c(6, 16)"),
        ("y ~ gaps", "c(2, 10:30)"),
        ("y ~ x", "TRUE"),
    ],
)
def test_the_matrix_under_a_subset_is_rs(formula, subset, mixed, assert_as_in_r):
    assert_as_in_r(formula, mixed, subset)


@pytest.mark.parametrize(
    ("subset", "message"),
    [
        ("k", "R takes numbers here for row numbers"),
        ("c(-1, 2)", "R takes numbers here for row numbers"),
        ("1:61", "from 1 to 60"),
        ("g", "this is no condition"),
        ("g == 'c'", "no row is chosen"),
        ("c(TRUE, FALSE)", "one value for each row"),
        ("k = 2", "in the subset, '=' is not expected here. To compare values, write =="),
        ("yaer > 2000", "in the subset, the data have no column 'yaer'. Did you mean 'year'?"),
    ],
)
def test_a_bad_subset_is_refused(subset, message, mixed):
    with pytest.raises(InputError, match=re.escape(message)):
        model_frame("y ~ x", mixed, subset=subset)


def test_an_error_under_a_subset_names_the_datas_own_row(mixed):
    data = mixed.assign(z=np.where(np.isin(mixed.index, [0, 40]), 0, mixed["z"]))
    with pytest.raises(InputError, match="row 41"):
        model_frame("y ~ log(z)", data, subset="-1")


def test_columns_named_as_r_prints_a_matrix_are_that_matrix(mixed):
    data = mixed[["x", "y", "z", "g"]].rename(columns={"x": "M.a", "z": "M.b"})
    design = model_frame("y ~ M * g", data).design
    same = model_frame("y ~ cbind(a = x, b = z) * g", mixed).design
    assert design.names[:3] == ["(Intercept)", "Ma", "Mb"]
    np.testing.assert_array_equal(design.matrix, same.matrix)
    np.testing.assert_array_equal(design.for_data(data.iloc[:4, ::-1])[0], same.matrix[:4])
    assert model_frame("M ~ .", data).design.terms == ["y", "g"]
    assert formula_columns("M ~ C(g, sum)", data) == ["M.a", "M.b", "g"]


def test_a_stored_surv_is_refused_since_its_censoring_is_unknown(mixed):
    data = mixed.rename(columns={"z": "S.time", "flag": "S.status"})
    with pytest.raises(InputError, match=re.escape("Write Surv(S.time, S.status)")):
        model_frame("S ~ x", data)
