"""Model matrices against R's model.matrix."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rparity.methods import InputError
from rparity.methods.core.formula import model_frame

FORMULAS = [
    "y ~ 1",
    "y ~ 0",
    "~ x + g",
    "y ~ .",
    "y ~ . - gaps - g",
    "log1p(y) ~ (x + g + flag)^2 - x:g",
    "y ~ g:h",
    "y ~ g:h - 1",
    "y ~ x + g:x + h - 1",
    "y ~ 0 + x:g + flag",
    "y ~ -1 + o + g",
    "y ~ -0 + g",
    "y ~ x - (g - 1) + 0 + 1",
    "y ~ h:g + g",
    "y ~ x:g + g:h",
    "y ~ g/x + (h + flag)/z",
    "y ~ x %in% g + (z + k) %in% (h + flag)",
    "y ~ o * x + o:g",
    "y ~ `âge (ans)` * `my group` + log(`âge (ans)`) + `x`",
    "y ~ I(x^2) + I(x**3) + I(-x^2) + I(2^-x) + I(x/z) + I((x+1)*z) + I(2^k^2)",
    "y ~ I(year%%7) + I(year%/%7) + I(-x %% 0.3) + I(x*-z) + I(x - -z)",
    "y ~ I(x*1e5) + I(x*100000.0+1e-4) + I(x*0.00012) + I(x*123456789012) + I(x+.10)",
    "y ~ I(k*2L) + I(x+100000L)",
    "y ~ I(x>0 & z<5) + I(!flag | gaps>4) + I(k!=2) + I(flag & gaps>=3)",
    "y ~ I(g=='a') + I(g %in% c('a',\"b\")) + I(k %in% 1:2) + I(o>='b') + I(holes!='u')",
    "y ~ I(`my group`=='q\"r') + I(`my group`=='é') + I(k=='2') + I(flag*x) + I(x>-Inf)",
    "y ~ log(z) + log(z,2) + log(z,base=3) + log2(z) + log10(z) + log1p(z) + exp(x) + sqrt(z)",
    "y ~ abs(x) + sign(x) + floor(z) + ceiling(z) + trunc(x) + sin(2*pi*z) + plogis(x) + atan(x)",
    "y ~ round(z) + round(x,1) + round(z,2) + round(year,-1)",
    "y ~ log(x + 1.005)",
    "y ~ factor(k) + as.factor(flag) + factor(k/3) + factor(k*1e5) + factor(100000L*k)",
    "y ~ factor(k,levels=c(3,1)) + factor(g,levels=c('b','a','A'),labels=c('p','q','q'))",
    "y ~ factor(k,labels='L') + factor(k,3:1,c('c','b','a')) + factor(h) + factor(o)",
    "y ~ ordered(k) + as.ordered(g) + factor(o,ordered=FALSE) + factor(k,ordered=T)",
    "y ~ ordered(year %% 11)",
    "y ~ ordered(year %% 14)",
    "y ~ relevel(g,'b') + relevel(factor(k),ref=\"2\") + relevel(h,3) + droplevels(h)",
    "y ~ as.numeric(g) + as.numeric(h) + as.integer(z) + as.numeric(as.character(factor(year)))",
    "y ~ as.logical(k-1) + is.na(gaps) + as.character(h)",
    "y ~ ifelse(x>0,z,0) + ifelse(flag,'Yes','no') + ifelse(gaps>4,TRUE,FALSE) + ifelse(z>8,NA,x)",
    "y ~ ifelse(x>0,'hi',ifelse(z>4,1,as.character(g)))",
    "y ~ pmin(z,5) + pmax(x,0,z-5) + pmax(gaps,3,na.rm=TRUE)",
    "y ~ cut(z,3) + cut(x,c(-Inf,0,1,Inf)) + cut(year,seq(1990,2020,10),right=FALSE)",
    "y ~ cut(z,quantile(z),include.lowest=TRUE) + cut(z,c(0,3,9),labels=c('lo','hi'))",
    "y ~ cut(k,c(3,1,2),right=F,include=T) + cut(z,4,labels=FALSE) + cut(z,3,ordered_result=TRUE)",
    "y ~ cut(year,quantile(year,probs=0:3/3),dig.lab=5)",
    "y ~ interaction(g,h) + interaction(k,flag,sep='_',drop=TRUE)",
    "y ~ scale(x) + scale(gaps) + scale(z,scale=FALSE) + scale(z,center=FALSE) + scale(z,5,2)",
    "y ~ I(z-mean(z)) + I(z/sd(z)) + I(z>median(z)) + I(gaps-min(gaps,na.rm=TRUE)) + I(scale(x)^2)",
    "y ~ poly(x,3) + poly(year,degree=4) + poly(z,1) + poly(z,2,raw=TRUE) + gaps",
    "y ~ poly(x,2)*g + poly(x,2):poly(z,2) + stats::poly(k,2)",
    "y ~ cbind(x,z) + cbind(x,log(z)) + cbind(a=x,b=k):h + cbind(exp(x),log(z))",
    "y ~ x + offset(log(z)) + offset(gaps)",
    "y ~ offset(x)",
    "y ~ " + " + ".join(f"ns(z, {df}) + ns(x, df={df + 1}, intercept=TRUE)" for df in range(1, 8)),
    "y ~ ns(x) + ns(gaps, 3):g + splines::ns(year, knots=c(2010, 2000)) + ns(k, 2)",
    "y ~ ns(z, 3, Boundary.knots=c(2, 7)) + bs(z, 5, Boundary=c(7, 2)) + ns(x, knots=c(0, 0))",
    "y ~ bs(x) + bs(gaps, df=6) + bs(z, 4, degree=1) + bs(z, knots=quantile(z, 1:2/3), int=TRUE)",
    "y ~ ns(pmax(x, 0), 4) + bs(pmin(pmax(z, 3), 6), 8) + ns(1 * flag, 3)",
    "y ~ C(g) + C(g, sum) + C(g, contr.helmert) + C(g, 'contr.SAS') + C(g, treatment) + C(flag)",
    "y ~ C(g, base=2) + C(g, contr.treatment(3, 3)) + C(g, , 1) + C(factor(o),poly,2) + C(h, sum)",
    "y ~ C(g, c(1, 0, -1), 1) + C(g, cbind(a=c(1, 0, -1), b=c(1, -2, 1))) * C(factor(k), sum)",
    "y ~ unclass(h) + unclass(flag) + unclass(poly(x, 2)) + factor(rep(1:3, 10, each=2))",
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_matrix_is_rs(formula, mixed, assert_as_in_r):
    assert_as_in_r(formula, mixed)


VARIABLES = st.sampled_from(
    ["x", "z", "g", "h", "o", "flag", "gaps", "holes", "`my group`", "factor(k)", "poly(z,2)"]
)
EXPRESSIONS = st.recursive(
    VARIABLES,
    lambda inner: st.one_of(
        st.builds(
            lambda template, operator, a, b: template.format(a, operator, b),
            st.sampled_from(["{} {} {}", "({} {} {})"]),
            st.sampled_from(["+", "+", "-", ":", "*", "/", "%in%"]),
            inner,
            inner,
        ),
        st.builds("(({})^{})".format, inner, st.integers(2, 3)),
    ),
    max_leaves=6,
)
RIGHT_SIDES = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "0 + ", "-1 + "]),
    st.lists(EXPRESSIONS, min_size=1, max_size=3).map(" + ".join),
    st.sampled_from(["", "", " - 1", " + 1", " + offset(x)"]),
)


def expands(formula, data, **options):
    try:
        return model_frame(formula, data, **options)
    except InputError as error:
        assume("on each side" not in str(error) and "limit" not in str(error))
        raise


@settings(max_examples=settings().max_examples * 5)
@given(RIGHT_SIDES)
def test_any_combination_of_terms_is_coded_as_in_r(mixed, assert_as_in_r, right):
    expands(f"y ~ {right}", mixed)
    assert_as_in_r(f"y ~ {right}", mixed)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x + z + I(x + z) + k",
        "y ~ g:h",
        "y ~ g * h * o",
        "y ~ year + I(year^2) + I(year^3) + I(year - 2000)",
        "y ~ I(x * 0) + I(x * 0 + 3) + I(z * 1e-150) + z",
        "y ~ factor(year) * g",
    ],
)
def test_aliased_columns_are_those_of_rs_qr(formula, mixed, assert_as_in_r):
    design, aliased = assert_as_in_r(formula, mixed)
    assert np.flatnonzero(design.aliased).tolist() == aliased.tolist()


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ poly(z, 3) + scale(x) + o",
        "y ~ g * x + factor(k) + relevel(h, 'no') + flag + offset(log(z))",
        "y ~ poly(year, 2):`my group` + cut(z, c(0, 4, 10))",
        "y ~ ns(x, 4) * C(g, sum) + bs(z, 5) + unclass(h)",
    ],
)
def test_new_data_are_coded_as_rs_predict_does(formula, mixed, in_r):
    code = """function(data, formula) {
      library(splines)
      fit <- lm(as.formula(formula), data)
      terms <- delete.response(terms(fit))
      new <- model.frame(terms, data[c(3, 9), ], xlev = fit$xlevels)
      list(x = c(model.matrix(terms, new, contrasts.arg = fit$contrasts)))
    }"""
    matrix, _ = model_frame(formula, mixed).design.for_data(mixed.iloc[[2, 8]].drop(columns="y"))
    expected = in_r(code, mixed, formula=formula)["x"]
    np.testing.assert_allclose(matrix.ravel("F"), expected, atol=1e-13)


def test_splines_fitted_to_a_subset_extend_beyond_the_data_as_in_r(mixed, in_r):
    formula, new = "y ~ ns(z, 3) + bs(x, 5)", {"z": [-4.0, 5.0, 15.0], "x": [6.0, 0.1, -5.0]}
    code = """function(data, formula, new) {
      library(splines)
      terms <- delete.response(terms(lm(as.formula(formula), data, subset = z > 3)))
      list(x = c(model.matrix(terms, as.data.frame(new))))
    }"""
    matrix, _ = model_frame(formula, mixed, subset="z > 3").design.for_data(pd.DataFrame(new))
    expected = in_r(code, mixed, formula=formula, new=new)["x"]
    np.testing.assert_allclose(matrix.ravel("F"), expected, atol=1e-11)


@pytest.mark.parametrize(
    "formula", ["y ~ .", "y ~ x | .", "y ~ . - x | g", "y ~ h:g + g", "y ~ x | h:x + x + gaps"]
)
def test_two_parts_are_named_as_in_pscl(formula, mixed, in_r):
    data = mixed[["y", "x", "g", "h", "gaps"]]
    code = """function(data, formula) {
      fit <- suppressWarnings(pscl::hurdle(as.formula(formula), data))
      list(coef = coef(fit), n = fit$n)
    }"""
    r = in_r(code, data, formula=formula)
    frame = model_frame(formula, data, parts=2)
    parts = zip(("count", "zero"), frame.designs, strict=True)
    assert [f"{part}_{name}" for part, d in parts for name in d.names] == list(r["coef"].index)
    assert len(frame.rows) == r["n"]


@pytest.mark.parametrize(
    "term",
    [
        "strata(g)",
        "strata(k)",
        "strata(g, h)",
        "strata(year, g, flag)",
        "strata(g, year %% 12)",
        "strata(s = holes)",
        "strata(z > 4, `âge (ans)` > 40)",
        "strata(g, `âge (ans)`)",
    ],
)
def test_strata_are_labelled_as_in_survival(term, mixed, in_r):
    code = """function(data, term) {
      s <- droplevels(na.omit(eval(str2lang(term), c(data, strata = survival::strata))))
      list(levels = paste(levels(s), collapse = "|"), codes = as.numeric(s))
    }"""
    r = in_r(code, mixed, term=term)
    frame = model_frame(f"Surv(z, flag) ~ x + {term}", mixed, specials=["strata"])
    (strata,) = frame.specials["strata"]
    assert "|".join(strata.cat.categories) == r["levels"]
    assert (strata.cat.codes + 1).tolist() == r["codes"].tolist()
    assert frame.design.names == ["(Intercept)", "x"]


@pytest.mark.parametrize(
    "response",
    ["Surv(z)", "Surv(z, flag + 1)", "Surv(event = k == 1, time = gaps)", "Surv(k, z, flag)"],
)
def test_surv_is_survivals(response, mixed, in_r):
    code = """function(data, response) {
      s <- suppressWarnings(eval(str2lang(response), c(data, Surv = survival::Surv)))
      list(y = na.omit(as.data.frame(unclass(s)[, ])))
    }"""
    expected = in_r(code, mixed, response=response)["y"]
    found = model_frame(f"{response} ~ 1", mixed).response
    assert list(found.columns) == list(expected.columns)
    np.testing.assert_array_equal(found, expected)


def test_a_caret_is_a_power_not_an_exclusive_or(field, assert_as_in_r):
    data, expect = field("poisson-caret-is-xor")
    design, _ = assert_as_in_r(expect["formula"], data)
    np.testing.assert_array_equal(design.matrix[:, -1], design.matrix[:, 1] ** 2)


def test_the_reference_level_is_the_first_in_english_order(field, assert_as_in_r):
    data, expect = field("poisson-level-collation")
    design, _ = assert_as_in_r(expect["formula"], data)
    assert design.names == list(expect["r"]["coefficients"])
