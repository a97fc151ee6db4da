"""Rows, responses, weights and new data."""

import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError
from rparity.methods.core.formula import (
    aliased_columns,
    build_formula,
    formula_columns,
    model_frame,
    without_offsets,
)
from rparity.methods.core.na import is_na


@pytest.fixture
def small():
    return pd.DataFrame(
        {
            "y": [1, 0, 2, 5, 3],
            "x": [1.0, np.nan, 3.0, 4.0, 8.0],
            "g": ["b", "c", "A", "b", "A"],
            "w": [1.0, 1.0, 0.0, 2.0, 0.0],
        },
        index=list("ppqrs"),
    )


def test_a_matrix_solved_by_hand(small):
    frame = model_frame("y ~ g * x", small)
    assert frame.design.names == ["(Intercept)", "gb", "x", "gb:x"]
    assert frame.design.matrix.tolist() == [[1, 1, 1, 1], [1, 0, 3, 0], [1, 1, 4, 4], [1, 0, 8, 0]]
    assert frame.design.term_variables == [("g",), ("x",), ("g", "x")]
    assert frame.response.to_dict() == {"p": 1, "q": 2, "r": 5, "s": 3}
    assert frame.variables["g"].cat.categories.tolist() == ["A", "b"]
    assert (frame.dropped, frame.where(1)) == (1, "row 3")
    assert frame.notes == ("Dropped 1 of 5 rows for missing values (1 in x).",)


def test_both_parts_use_the_same_rows(small):
    frame = model_frame("y ~ g | x - 1", small, parts=2)
    assert [design.names for design in frame.designs] == [["(Intercept)", "gb"], ["x"]]
    assert frame.rows.tolist() == [0, 2, 3, 4]


def test_a_single_part_is_repeated_with_its_offset(small):
    zero = model_frame("y ~ g + offset(w)", small, parts=2).designs[1]
    assert (zero.terms, zero.offset_terms) == (["g"], ["offset(w)"])
    assert zero.offset.tolist() == [1, 1, 0, 2, 0]


def test_a_forced_intercept_keeps_the_contrasts(small):
    design = model_frame("y ~ g - 1", small, force_intercept=True).design
    assert design.names == ["(Intercept)", "gb", "gc"]


def test_a_level_with_only_zero_weights_makes_a_column_aliased(small):
    assert model_frame("y ~ g", small, weights="w").design.aliased.tolist() == [False, False, True]
    assert not model_frame("y ~ g", small).design.aliased.any()


def test_a_missing_weight_drops_its_row(small):
    frame = model_frame("y ~ g", small, weights="x")
    assert (frame.rows.tolist(), frame.weights.tolist()) == ([0, 2, 3, 4], [1, 3, 4, 8])


def test_a_dot_takes_in_the_weights_as_in_r_and_says_so(small):
    assert "The weights 'w' are also" in model_frame("y ~ .", small, weights="w").notes[-1]
    assert len(model_frame("y ~ . - w", small, weights="w").notes) == 1


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1, -2, 1, 1], "row 3: the weight 'w' is -2"),
        ([1, 1, 1, np.inf, 1], "row 4: 'w' is infinite"),
        ([0, 1, 0, 0, 0], "0 in every complete row"),
        (list("abcde"), "must hold numbers"),
    ],
)
def test_bad_weights_are_refused(small, weights, message):
    with pytest.raises(InputError, match=message):
        model_frame("y ~ x", small.assign(w=weights), weights="w")


def test_aliasing_is_found_over_many_blocks_of_rows():
    rng = np.random.default_rng(0)
    year, age = rng.integers(1990, 2020, (2, 900_000)) - np.array([[0], [1960]])
    matrix = np.column_stack([np.ones(len(age)), year, year - age, age, year**2]).astype(float)
    assert aliased_columns(matrix).tolist() == [False, False, False, True, False]


def test_new_data_use_what_the_fitted_data_decided(mixed):
    formula = (
        "~ I(x - mean(x)) + cut(z, 3) + cut(x, quantile(x), include.lowest = TRUE) + as.numeric(g)"
        " + factor(k, labels = c('a', 'b', 'c')) + as.numeric(factor(year)) + interaction(g, h)"
        " + relevel(g, 'b') + ifelse(flag, 'p', 'q') + I(o > 'c') + factor(k * 100000L)"
    )
    design = model_frame(formula, mixed).design
    for row in range(4):
        new = mixed.iloc[[row]].astype({"h": str, "o": str, "k": float})
        np.testing.assert_array_equal(design.for_data(new)[0], design.matrix[[row]])


def test_an_incomplete_new_row_is_na(small):
    matrix, offset = model_frame("y ~ g + offset(x)", small).design.for_data(
        small[:1].assign(g=None)
    )
    assert is_na(matrix).all()
    assert offset.tolist() == [1]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"x": [1, 2], "g": ["b", "c"]}, "row 2 of the new data: g is 'c'"),
        ({"x": ["one"], "g": ["b"]}, "held numbers in the fitted data"),
        ({"x": [np.inf], "g": ["b"]}, "row 1: x is infinite"),
        ({"g": ["b"]}, "the new data have no column 'x'"),
    ],
)
def test_new_data_that_do_not_fit_are_refused(small, new, message):
    with pytest.raises(InputError, match=message):
        model_frame("y ~ x + g", small).design.for_data(pd.DataFrame(new))


def test_term_labels_can_be_pasted_back(mixed):
    formula = "`âge (ans)` ~ (`my group` + poly(x,2))^2 + I(`my group`=='q\"r') + offset(z) - 1"
    frame = model_frame(formula, mixed)
    design = frame.design
    terms = [*design.terms, *design.offset_terms]
    again = model_frame(build_formula(frame.response_label, terms, intercept=False), mixed).design
    assert (again.names, frame.response_name) == (design.names, "âge (ans)")
    np.testing.assert_array_equal(again.matrix, design.matrix)
    np.testing.assert_array_equal(again.offset, design.offset)


def test_the_columns_of_a_formula(small):
    assert formula_columns("Surv(w, y) ~ sin(pi * x) + strata(g) | x", small) == list("wyxg")
    assert formula_columns("x ~ .", small) == list("xygw")
    with pytest.raises(InputError, match=r"no column 'X'\. Did you mean 'x'"):
        formula_columns("y ~ X", small)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y~x", "y~x"),
        ("y ~ offset(log(t))", "y ~ 1"),
        ("y ~ offset(t) - 1 + a:b | (z + offset(u))", "y ~ - 1 + a:b | (z)"),
        ("~ `offset(a)` + offset(b)", "~ `offset(a)`"),
    ],
)
def test_offsets_can_be_taken_out(formula, expected):
    assert without_offsets(formula) == expected


def test_text_that_looks_like_code_stays_text(tmp_path, assert_as_in_r):
    target = tmp_path / "touched"
    name, level = f"__import__('os').mkdir('{target}')", f'`); dir.create("{target}"); (`'
    data = pd.DataFrame({"y": [1, 2, 3], name: [level, "z", "z"], "q()": [1.0, 2.0, 4.0]})
    design, _ = assert_as_in_r("y ~ . - 1", data)
    assert design.names == [f"`{name}`{level}", f"`{name}`z", "`q()`"]
    assert not target.exists()
