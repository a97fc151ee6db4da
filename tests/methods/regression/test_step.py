"""Stepwise selection."""

import math

import numpy as np
import pandas as pd
import pytest

from rparity.harness import load_data
from rparity.methods import InputError, step
from rparity.reference import evaluate


def test_the_default_search_is_rs_plain_step(births):
    formula = "low ~ age + lwt + factor(race) + smoke + ptl + ht + ui + ftv"
    plain = f'step(glm({formula}, binomial, data), direction = "both", trace = 0)$anova'
    path = evaluate(f"function(data) {plain}", births)
    result = step(formula, births, family="binomial")
    assert list(result.path["step"]) == ["start", "- ftv", "- age"]
    assert list(result.path["aic"]) == pytest.approx(list(path["AIC"]))
    assert result.aic == pytest.approx(path["AIC"].iloc[-1])


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("datasets::swiss", {"formula": "Fertility ~ .", "k": math.log(47)}),
        ("datasets::airquality", {"formula": "Ozone ~ (Solar.R + Wind + Temp)^2", "initial": []}),
        ("datasets::mtcars", {"formula": "mpg ~ qsec + wt + I(2 * wt) + drat", "keep": ["drat"]}),
        (
            "MASS::Insurance",
            {"formula": "Claims ~ District + Age + offset(log(Holders))", "family": "poisson"},
        ),
    ],
)
def test_real_data_agree(agrees, source, options):
    agrees("step", load_data(f"r:{source}"), **options)


def test_an_interaction_enters_only_after_its_main_effects(patients):
    data = patients.assign(y=5 * patients["x"] * patients["z"] + patients["y"])
    assert "x:z" not in step("y ~ x * z", data, direction="forward", k=20).selected
    assert step("y ~ x * z", data, k=20).selected == ("x", "z", "x:z")


def test_every_model_uses_the_rows_that_all_candidates_have(patients):
    result = step("y ~ x + z", patients.assign(z=patients["z"].head(30)), family="binomial")
    assert (result.selected, result.n) == (("x",), 30)


def test_of_two_equivalent_terms_the_first_enters(agrees, patients):
    data = patients.assign(**{f"x{j}": patients["x"] * (j + 0.1) + j for j in range(6)})
    options = {"formula": "y ~ . - x", "family": "binomial", "direction": "forward"}
    assert agrees("step", data, **options).quantities["path"].python["step"].iloc[1] == "+ x0"


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x - 1", {}, "keeps an intercept"),
        ("I(2 * x) ~ x + z", {}, "fits .* exactly"),
        ("y ~ x", {"keep": ["X"]}, "Did you mean 'x'"),
        ("y ~ x", {"k": 0}, "must be positive"),
        ("I(y > 5) ~ x", {"family": "binomial"}, "single class"),
        ("y ~ x", {"family": "binomial", "weights": "half"}, "no AIC"),
    ],
)
def test_bad_input_is_named(patients, formula, options, message):
    with pytest.raises(InputError, match=message):
        step(formula, patients.assign(half=0.5), **options)


def test_a_backward_search_that_would_take_hours_is_refused():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 500))).add_prefix("x")
    with pytest.raises(InputError, match='Set direction to "forward"'):
        step("x0 ~ .", wide)
