import contextlib
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity.methods import InputError, cfa
from rparity.methods.sem.syntax import parse_model
from rparity.methods.sem.table import Defaults, model_variables, parameter_table
from rparity.reference import evaluate

PIECES = [
    *(
        "f",
        "g",
        "x1",
        "x2",
        "x3",
        "x4",
        "NA",
        "c",
        "start",
        "equal",
        '"f=~x2"',
        "1",
        "0",
        "-",
        ".5",
    ),
    *("=~", "~~", "~", "+", "*", "?", "(", ")", ",", ";", "\n", "#", ":=", "==", "|", "^", "1e999"),
]
LAVAAN_TABLE = """function(data, model, ...) {
  marker <- if ("bad.marker.crit" %in% names(lavaan::lavOptions())) list(bad.marker.crit = 0)
  given <- c(list(model, data, do.fit = FALSE, ...), marker)
  fit <- suppressWarnings(eval(as.call(c(quote(lavaan::cfa), given))))
  table <- lavaan::parTable(fit)
  equal <- sum(table$op == "==")
  table <- table[table$op != "==", ]
  table$ustart[table$exo > 0] <- 0
  labels <- paste0(table$lhs, table$op, table$rhs, ifelse(table$group > 1, ".g2", ""))
  list(fixed = setNames(ifelse(table$free > 0, NA_real_, table$ustart), labels),
       free = max(table$free) - equal)
}"""


def test_layout_and_comments_do_not_change_a_model():
    spread = "# two\r\nf =~ x1 +  ! first\n  x2\n + x3; g = ~ x4 + x5\n\n x1 + x2 ~~ x4"
    plain = "f=~x1+x2+x3\ng=~x4+x5\nx1~~x4\nx2~~x4"
    assert parse_model(spread) == parse_model(plain)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a > 0", "inequality"),
        ("g <~ x1", "composites"),
        ("x1 | t1", "is for ordinal variables"),
        ("x1 ~*~ x1", "is for ordinal variables"),
        ("group: 1", "option 'group'"),
        ("g =~ x4 x5", "expected '\\+' or a new line, but found 'x5'"),
        ("g =~ x4 + + x5", "expected the name of a variable"),
        ("g =~ x4 +\nh =~ x5", "ends with '\\+'"),
        ("g =~ c(1, a)*x4", "either numbers or labels"),
        ("g =~ c(1, 2)*x4", "holds 2 values"),
        ("g =~ lower(0)*x4", "modifier lower"),
        ("g =~ x4 + xx5", "'xx5' is neither a column.*Did you mean 'x5'"),
        ("g =~ g + x4", "among its own indicators"),
    ],
)
def test_a_refusal_names_its_line(pupils, line, words):
    with pytest.raises(InputError, match=f"line 3: .*{words}"):
        cfa(pupils, model=f"f =~ x1 + x2 + x3\n# a comment\n{line}")


def test_an_error_points_at_its_column():
    with pytest.raises(InputError) as error:
        parse_model("f =~ x1 + x2 $ x3")
    _, line, pointer = str(error.value).splitlines()
    assert line[pointer.index("^")] == "$"


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_the_parser_raises_nothing_but_input_errors(text):
    for model in text, f"f =~ {text}":
        with contextlib.suppress(InputError):
            assert parse_model(model).statements


NAMES = st.sampled_from(["f", "g", "x1", "x2", "x3", "x4"])
MODIFIERS = st.sampled_from(["", "", "", "NA*", "0*", "1*", "-2*", "a*", "start(9)*"])
FORMULAS = st.builds("{}{}{}{}".format, NAMES, st.sampled_from(["=~", "~~", "~"]), MODIFIERS, NAMES)


@settings(max_examples=25)
@given(st.lists(FORMULAS | st.builds("{}~{}1".format, NAMES, MODIFIERS), max_size=4), st.booleans())
def test_any_model_is_fitted_diagnosed_or_refused(pupils, lines, std_lv):
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.filterwarnings("error", category=RuntimeWarning)
        warnings.filterwarnings("ignore", category=UserWarning)
        fit = cfa(pupils, model="\n".join(["f =~ x1 + x2 + x3", *lines]), std_lv=std_lv)
        assert fit.diagnoses or np.isfinite(fit.coef).all()
        assert str(fit).startswith("cfa")


@pytest.mark.parametrize(
    ("model", "std_lv", "equal"),
    [
        (
            "a=~x3+l*x2+l*x1; b=~x4+x5+start(.3)*x6+x1; s=~x9; x5~~x2; b~~a; x6~1; x8~~x7",
            False,
            None,
        ),
        ("a=~x1+x2+x3; s=~x3; t=~x4; u=~a", False, None),
        ("a=~x1+x2+x3+.5*x3+k*x3; x1~0*1; x2~0; a~1", True, None),
        ("b=~x4+x5; g=~a+b+x9; a=~x1+x2; c=~x7+x8; c~~b; a~~b; x1~~x9", False, None),
        ("a=~x1+x2+x3; b=~x4+c(u,v)*x5+w*x6", True, ["loadings", "intercepts"]),
        ("a=~x1+x2+x3; b=~x4+x5+x6; g=~a+b", True, ["loadings", "intercepts", "lv.variances"]),
        ("a=~NA*x1+c(1,NA)*x2+x3; b=~k*x4+k*x5+x6; a~~c(1,NA)*a", False, ["loadings", "means"]),
        ("a=~x1+x2+x3; b=~x4+x5; x1~~x4", False, ["residual.covariances", "lv.covariances"]),
        ("a=~x1+x2+x3; a~0*1; x1~~c(v,w)*x1", False, ["intercepts", "residuals"]),
        ("a=~x1+x2+x3; b=~x4+x5; x9~a; ageyr~x8; b~x7; a~x7+x8; c=~x6; c~a", False, None),
        ("a=~x1+x2+x3; x9~a+x7+x8+x6; x7~1; x4~x9; x5~x9", False, ["regressions", "intercepts"]),
    ],
)
def test_the_parameter_table_is_lavaans(pupils, model, std_lv, equal):
    options = {"std.lv": std_lv} | ({"group": "school", "group.equal": equal} if equal else {})
    theirs = evaluate(LAVAAN_TABLE, pupils, model=model, **options)
    statements = parse_model(model).statements
    means = bool(equal) or any(each.op == "~1" for each in statements)
    defaults = Defaults(std_lv, False, means, 2 if equal else 1, equal or (), ())
    table = parameter_table(statements, model_variables(statements), defaults)
    fixed = pd.Series({each.name: each.fixed for each in table}, dtype=float)
    assert fixed.fillna(99).to_dict() == theirs["fixed"].fillna(99).to_dict()
    assert max(each.free for each in table) + 1 == theirs["free"]
