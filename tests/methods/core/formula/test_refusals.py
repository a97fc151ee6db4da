"""Bad and unsupported formulas get our own error, which points at the cause."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity.methods import InputError
from rparity.methods.core.formula import formula_columns, model_frame, without_offsets
from rparity.methods.core.formula.evaluation import FUNCTIONS


def test_an_error_points_into_the_text(mixed):
    with pytest.raises(InputError) as error:
        model_frame("y ~ x + log(yaer)", mixed)
    assert str(error.value).splitlines() == [
        "in the formula, the data have no column 'yaer'. Did you mean 'year'?",
        "  y ~ x + log(yaer)",
        "              ^^^^",
    ]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y + x", "there is no ~"),
        ("y ~ x +", "a term is missing at the end"),
        ("y ~ log(x", "')' is missing"),
        ("y ~ `x", "never closed"),
        ("y ~ my group", "goes in backticks"),
        ("y ~ x + âge (ans)", "goes in backticks: `âge (ans)`"),
        ("y ~ 'my group'", "write `my group`"),
        ("y ~ d$x", "without its data frame"),
        ("y ~ C(k)", "Write factor(k)"),
        ("y ~ C(g, Sum)", "Did you mean 'sum'?"),
        ("y ~ C(g, c(1, 0, -1))", "how.many must be from 1 to 1"),
        ("y ~ C(g, contr.sum(4))", "g has 3 levels"),
        ("y ~ ns(z, knots = 20)", "strictly between"),
        ("y ~ bs(z, df = 2)", "df is a whole number from 3"),
        ("y ~ pspline(x)", "pspline(), a penalised spline, is not supported"),
        ("y ~ frailty.gamma(g)", "give your own functions"),
        ("y ~ tt(x)", "transformed with time"),
        ("y ~ rank(x)", "rank() is not supported. Compute it as a column"),
        ("y ~ np.log(z)", "Did you mean 'log'?"),
        ("y ~ system('ls')", "system() is not supported"),
        ("y ~ stats::offset(x)", "Did you mean 'offset'?"),
        ("y ~ 2 * x", "inside I()"),
        ("y ~ x > 0", "inside I()"),
        ("y ~ x^0.5", "write I(x^2)"),
        ("y ~ 1 * x", "needs a variable on each side"),
        ("y ~ x + (1 | g)", "random effects"),
        ("y ~ x | z", "takes no |"),
        ("y ~ y + x", "also on the right-hand side"),
        ("y ~ x:offset(z)", "can only be added"),
        ("y ~ x - offset(z)", "can only be added"),
        ("y ~ strata(g)", "in a Cox model"),
        ("y ~ I(x<-1)", "put a space before the minus"),
        ("y ~ I(0 < x < 1)", "cannot be chained"),
        ("y ~ I(flag && flag)", "Write &"),
        ("y ~ I(g == c('a', 'b'))", "%in%"),
        ("y ~ I(g > 'a')", "ordered factor"),
        ("y ~ I(year * year * year)", "overflows R's integers"),
        ("y ~ log(g)", "holds text or categories"),
        ("y ~ log(y)", "is infinite; the log of 0"),
        ("y ~ I(2)", "one value for each row"),
        ("y ~ ifelse(flag, g, 'a')", "turns a factor into its codes"),
        ("y ~ poly(gaps, 2)", "takes no missing"),
        ("y ~ poly(k, 3)", "needs more distinct values"),
        ("y ~ poly(x, z, degree = 2)", "too many arguments"),
        ("y ~ poly(x, 2, rw = TRUE)", "Did you mean 'raw'?"),
        ("y ~ I(x - mean(gaps))", "na.rm = TRUE"),
        ("y ~ relevel(g, 'bb')", "Did you mean 'b'?"),
        ("y ~ relevel(k, 2)", "needs an unordered factor"),
        ("y ~ factor(x > 99)", "a factor needs two levels"),
        ("y ~ ordered(year)", "polynomial contrasts are inaccurate"),
        ("y ~ log(-z)", "no usable rows"),
        ("Surv(z, k - 1) ~ x", "coded 0 and 1, or 1 and 2"),
        ("Surv(z, h) ~ x", 'h == "no"'),
        ("Surv(z, g) ~ x", "multi-state model"),
        ("Surv(z, flag, type = 'left') ~ x", "only Surv(time, event)"),
        ("y ~ " + "(" * 5000 + "x" + ")" * 5000, "nested more than 100 deep"),
        ("y ~ I(" + "-" * 5000 + "x)", "nested more than 100 deep"),
        ("y ~ I(x" + "^x" * 5000 + ")", "nested more than 100 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_the_message_names_the_cause(mixed, formula, message):
    with pytest.raises(InputError, match=re.escape(message)):
        model_frame(formula, mixed)


@pytest.mark.parametrize("formula", ["y ~ .^2", "y ~ x | . * g", "I(y + 1) ~ x | ."])
def test_a_dot_that_pscl_would_let_the_response_into_is_refused(mixed, formula):
    with pytest.raises(InputError, match="include the response"):
        model_frame(formula, mixed[["y", "x", "g"]], parts=2)


def test_long_and_deep_formulas_within_the_limits_work():
    data = pd.DataFrame(np.eye(2000)[:3], columns=[f"x{i}" for i in range(2000)])
    assert len(model_frame("~ " + " + ".join(data.columns), data).design.names) == 2001
    assert model_frame("~ 0 + " + "abs(" * 99 + "x0" + ")" * 99, data).design.matrix[0, 0] == 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([*map(str, range(30)), "abc"], "row 31: 'v' is 'abc'"),
        ([1.5, 2, "n/a", 4, "n/a"], "row 3: 'v' is 'n/a'"),
        (["0", "1"] * 20 + ["l"], "row 41: 'v' is 'l'"),
        ([*map(str, range(20)), *["<0.5"] * 30], "is '<0.5'"),
        ([f"{i}.5" for i in range(20)], "a number held as text"),
        (["1,5", "2", "2,5"], "a number held as text"),
        ([f"{i}%" for i in range(20)], "a number with a unit"),
        ([f"2024-01-{i:02}" for i in range(1, 20)], "a date"),
    ],
)
def test_numbers_held_as_text_do_not_become_a_factor_unasked(values, message):
    data = pd.DataFrame({"v": values, "y": 1.0})
    for formula in ("y ~ v", "y ~ .", "v ~ 1", "y ~ as.numeric(v)"):
        with pytest.raises(InputError, match=re.escape(message)):
            model_frame(formula, data)
    assert len(model_frame("y ~ factor(v)", data).design.names) == len(set(values))
    assert model_frame("y ~ v", data.astype({"v": "category"})).design.terms == ["v"]
    assert model_frame("y ~ . - v", data).design.terms == []


@pytest.mark.parametrize(
    "values", [["0", "1", "2", "3+"] * 10, list(map(str, range(40))), [f"S{i}" for i in range(40)]]
)
def test_categories_that_look_like_numbers_are_a_factor(values):
    assert len(model_frame("~ v", pd.DataFrame({"v": values})).design.names) == len(set(values))


def words(text):
    return st.sampled_from(text.split())


ATOMS = words("x z g o h flag gaps k . 0 1 2 3L -1 1e999 0.5 'a' '' NA NULL T c() 1:3 c('a',NA)")
TAGS = st.just("") | st.just("") | words("levels= labels= na.rm= raw= ref= sep= type= x= by=")
OPERATORS = words("+ - * / ^ : %in% %% %/% %o% == < & | && ~ =")
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, OPERATORS, inner),
        st.builds("{}{}".format, st.sampled_from("-!+"), inner),
        *[
            st.builds(
                "{}({})".format,
                st.sampled_from([*FUNCTIONS, "strata", "cluster"]),
                st.lists(st.builds(str.__add__, TAGS, inner), max_size=3).map(", ".join),
            )
        ]
        * 2,
    ),
    max_leaves=6,
)
TEXTS = st.one_of(
    st.text(),
    st.text("xyg~+-*:^|%()`'\"\\,=.1eL \n\0", max_size=20).map("y ~ ".__add__),
    st.builds("y ~ {}".format, EXPRESSIONS),
    st.builds("{} ~ I({})".format, EXPRESSIONS, EXPRESSIONS),
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=settings().max_examples * 30)
@given(TEXTS, st.integers(1, 2))
def test_any_text_gives_a_finite_matrix_or_our_own_error(mixed, text, parts):
    with suppress(InputError):
        without_offsets(text)
        formula_columns(text, mixed)
    with suppress(InputError):
        frame = model_frame(text, mixed, parts=parts, specials=["strata", "cluster"])
        assert np.isfinite(frame.design.matrix).all()
        assert all(len(each) == len(frame.rows) for each in frame.variables.values())
        assert frame.design.for_data(mixed.iloc[frame.rows])[0].shape == frame.design.matrix.shape
