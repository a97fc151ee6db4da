"""A factor's stored contrasts, against a fit in R of the data that R saved."""

import pandas as pd
import pytest

from rparity.harness import check, load_data
from rparity.methods import InputError, poisson
from rparity.reference import evaluate

STORED = {
    "sum": '"contr.sum"',
    "helmert": '"contr.helmert"',
    "poly": '"contr.poly"',
    "sas": '"contr.SAS"',
    "treatment": '"contr.treatment"',
    "named": "cbind(low = c(2, -1, -1), high = c(0, -1, 1))",
    "reduced": "cbind(c(-1, 0, 1))",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contrasts")
    lines = [f'attr(d${name}, "contrasts") <- {code}' for name, code in STORED.items()]
    code = f"""function(data, folder, names) {{
      setwd(folder); d <- warpbreaks; d[names] <- d["tension"]; d$poly <- as.ordered(d$poly)
      {"; ".join(lines)}
      saveRDS(d, "d.rds"); save(d, file = "d.RData")
      attr(d$sum, "contrasts") <- "contr.own"; saveRDS(d, "own.rds"); 1
    }}"""
    evaluate(code, pd.DataFrame({"x": [1]}), folder=str(folder), names=list(STORED))
    return folder


def in_r(path, formula, rows=54):
    code = """function(data, path, formula, rows)
      coef(glm(as.formula(formula), poisson, head(readRDS(path), rows)))"""
    found = evaluate(code, pd.DataFrame({"x": [1]}), path=str(path), formula=formula, rows=rows)
    return pytest.approx(found.to_dict(), abs=1e-7)


CALLS = ["as.factor(sum)", "factor(sum)", "relevel(sum, 1)", "as.ordered(sum)", "as.ordered(poly)"]


@pytest.mark.parametrize("term", [*STORED, *CALLS, "wool * sum", "0 + sum"])
def test_coefficients_are_those_of_the_saved_factor(folder, term):
    fit = poisson(f"breaks ~ {term}", load_data(folder / "d.RData"))
    assert fit.coef.to_dict() == in_r(folder / "d.rds", f"breaks ~ {term}")


@pytest.mark.parametrize("python", ["native", "statsmodels"])
def test_both_sides_are_given_them(folder, python):
    report = check("poisson", folder / "d.rds", formula="breaks ~ named", python=python)
    assert report.verdict == "agree"
    assert report.quantities["coef"].r.to_dict() == in_r(folder / "d.rds", "breaks ~ named")


def test_they_lapse_with_an_unused_level(folder):
    fit = poisson("breaks ~ sum", load_data(folder / "d.rds").head(18))
    assert fit.coef.to_dict() == in_r(folder / "d.rds", "breaks ~ sum", 18)
    assert "stored contrasts do not apply" in fit.notes[0]


def test_a_cox_model_keeps_them_with_an_unused_level(folder):
    data = load_data(folder / "d.rds").head(18).assign(event=1)
    report = check("coxph", data, formula="Surv(breaks, event) ~ sum")
    assert report.verdict != "differ", report
    assert list(report.quantities["coef"].python.index) == ["sum1", "sum2"]


def test_an_unknown_function_is_refused_until_the_type_is_set(folder):
    with pytest.raises(InputError, match=r"contrasts of 'sum' are contr\.own"):
        load_data(folder / "own.rds")
    data = load_data(folder / "own.rds", types={"sum": "factor"})
    assert "sumM" in poisson("breaks ~ sum", data).coef


def test_a_package_s_data_keep_them_in_a_replay(tmp_path):
    case = {"formula": "wl1 ~ group", "recording": tmp_path / "r.json"}
    for mode in ("record", "replay"):
        report = check("poisson", "r:carData::WeightLoss", mode=mode, **case)
        assert report.verdict == "agree"
        assert list(report.quantities["coef"].python.index) == ["(Intercept)", "group1", "group2"]


def test_other_contrasts_make_a_recording_stale(folder, tmp_path):
    case = {"formula": "breaks ~ sum", "recording": tmp_path / "r.json"}
    data = load_data(folder / "d.rds")
    check("poisson", data, mode="record", **case)
    data.attrs.clear()
    assert "other contrasts" in check("poisson", data, mode="replay", **case).error
