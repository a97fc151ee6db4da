import numpy as np
import pytest

from rparity.harness import check, load_data
from rparity.methods import InputError, aic_table, poisson
from rparity.reference import evaluate


@pytest.fixture(scope="module")
def articles():
    return load_data("r:pscl::bioChemists")


def models(method, **formulas):
    return {name: {"method": method, "formula": formula} for name, formula in formulas.items()}


def test_the_table_is_what_mumin_gives_for_rs_own_fits(articles):
    table = aic_table(
        articles, models=models("poisson", a="art ~ ment", b="art ~ ment + mar"), rank="aicc"
    )
    theirs = evaluate(
        """function(data) as.data.frame(MuMIn::model.sel(a = glm(art ~ ment, poisson, data),
             b = glm(art ~ ment + mar, poisson, data)
        ))[c("a", "b"), c("AICc", "delta", "weight")]""",
        articles,
    )
    assert table.table.loc[["a", "b"], ["aicc", "delta", "weight"]].to_numpy() == pytest.approx(
        theirs.to_numpy()
    )


def test_count_models_of_different_kinds_agree(articles):
    kinds = {
        name: {"method": name, "formula": "art ~ fem + ment"}
        for name in ("poisson", "negbin", "hurdle", "zeroinfl")
    }
    report = check("aic_table", articles, models=kinds)
    assert (report.verdict, report.result.best) == ("agree", "negbin")
    assert report.result.support["poisson"] == "essentially none"


def test_cox_and_factor_models_agree():
    cox = models("coxph", a="Surv(time, status) ~ age", b="Surv(time, status) ~ sex + wt.loss")
    check("aic_table", "r:survival::cancer", models=cox, rank="bic").assert_ok()
    syntax = {
        "one": "f =~ x1 + x2 + x3 + x4 + x5 + x6",
        "two": "f =~ x1 + x2 + x3\ng =~ x4 + x5 + x6",
    }
    factors = {name: {"method": "cfa", "model": model} for name, model in syntax.items()}
    check("aic_table", "r:lavaan::HolzingerSwineford1939", models=factors).assert_ok()


def test_models_are_fitted_on_their_common_rows(articles):
    data = articles.assign(phd=articles.phd.mask(articles.index % 9 == 0))
    report = check("aic_table", data, models=models("poisson", a="art ~ ment", b="art ~ phd"))
    assert report.ok
    assert report.result.loglik["a"] == pytest.approx(poisson("art ~ ment", data.dropna()).loglik)


def test_ready_fits_need_no_data_and_r_refits_them(articles):
    fits = {"a": poisson("art ~ ment", articles), "b": poisson("art ~ phd", articles)}
    assert aic_table(models=fits).aic["b"] == fits["b"].aic
    check("aic_table", articles, models=fits).assert_ok()


@pytest.mark.parametrize(
    ("formula", "rows", "message"),
    [
        ("art ~ phd", lambda data: data[1:], "different rows"),
        ("art ~ phd", lambda data: data[:-2], "different rows"),
        ("art ~ phd", lambda data: data[1:].reset_index(drop=True), "different rows"),
        ("kid5 ~ phd", lambda data: data[:-1], "different things"),
    ],
)
def test_ready_fits_to_other_observations_are_refused(articles, formula, rows, message):
    fits = {"a": poisson("art ~ ment", articles[:-1]), "b": poisson(formula, rows(articles))}
    with pytest.raises(InputError, match=message):
        aic_table(models=fits)


def test_a_parameter_that_adds_nothing_keeps_substantial_support(articles):
    data = articles.assign(y=np.arange(len(articles)) % 2 + 3)
    both = models("poisson", a="y ~ 1") | models("negbin", b="y ~ 1")
    report = check("aic_table", data, models=both)
    assert (report.verdict, report.result.support["b"]) == ("agree", "substantial")


def test_a_method_without_a_likelihood_is_refused(articles):
    with pytest.raises(InputError, match="model 'a': ttest has no likelihood"):
        aic_table(articles, models=models("ttest", a="art ~ fem"))
