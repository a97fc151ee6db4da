"""A stray word in a numeric column never lets the user's own code agree on a factor."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from rparity.harness import check
from rparity.methods import InputError

SLOPES = {
    "python": lambda data: {"rss": smf.ols(f"y ~ {data.columns[1]}", data).fit().ssr},
    "r": "function(data) list(rss = deviance(lm(y ~ ., data[1:2])))",
}


@pytest.fixture
def saved(tmp_path):
    def save(name="age", stray="unsure"):
        values = [*(str(20 + row % 15) for row in range(29)), stray]
        frame = pd.DataFrame({"y": [row * 7 % 11 + 1 for row in range(30)], name: values})
        (tmp_path / "data.csv").write_text("Survey\n" + frame.to_csv(index=False))
        return tmp_path / "data.csv"

    return save


def test_it_is_refused_with_its_row_until_a_setting_settles_it(saved):
    message = r"""row 32: 'age' is 'unsure'.*na = \["unsure"\].*types = \{ "age" = "text" \}"""
    with pytest.raises(InputError, match=message):
        check(data=saved(), **SLOPES)
    for read in ({"na": ["unsure"]}, {"types": {"age": "text"}}):
        check(data=saved(), read=read, **SLOPES).assert_ok()


def test_a_frame_is_refused_too(saved):
    with pytest.raises(InputError, match=r"row 30: 'age' is 'unsure'.*Categorical"):
        check(data=pd.read_csv(saved(), header=1), **SLOPES)


def test_a_method_refuses_it_whoever_fits_the_python_side(saved):
    def fit(data, formula):
        return {"loglik": smf.poisson(formula, data).fit(disp=0).llf}

    with pytest.raises(InputError, match="row 32: 'age' is 'unsure'"):
        check("poisson", saved(), formula="y ~ age", python=fit)
    check("poisson", saved(), formula="y ~ 1", python=fit).assert_ok()


@pytest.mark.parametrize(
    ("python", "r"),
    [
        (lambda data: data.y.mean(), "mean(data$y)"),
        (lambda data: data.groupby("age").y.mean(), "tapply(data$y, data$age, mean)"),
    ],
)
def test_a_column_that_is_unused_or_only_grouped_by_passes(saved, python, r):
    r = f"function(data) list(m = {r})"
    check(data=saved(), python=lambda data: {"m": python(data)}, r=r).assert_ok()


@pytest.mark.parametrize(("name", "stray"), [("child_id", "pilot"), ("diagnosis", "V10")])
def test_identifiers_and_codes_pass(saved, name, stray):
    check(data=saved(name, stray), **SLOPES).assert_ok()
