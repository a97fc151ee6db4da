"""What a new user meets first: the package's names, the order of arguments, and results."""

import inspect
import pickle
import pydoc
import subprocess
import sys

import pandas as pd
import pytest
from IPython.core.completer import IPCompleter, provisionalcompleter

import rparity
from rparity import methods
from rparity.harness import check_properties
from rparity.methods import InputError

FORMULA = "dmft ~ age"
INTERNAL = {"bic_count", "data", "estimate", "frame", "heading", "restart"}


@pytest.fixture(scope="module")
def children():
    return rparity.load_data("builtin:caries")


@pytest.fixture(scope="module")
def fit(children):
    return methods.hurdle(FORMULA, children)


def test_the_packages_names_load_on_first_use():
    code = (
        "import sys, rparity; rparity.methods, rparity.__version__; "
        "print('numpy' in sys.modules, 'rparity.harness' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False False\n"


@pytest.mark.parametrize(
    ("name", "option", "text"),
    [
        ("ttest", "formula", "dmft ~ gender"),
        ("wilcox", "formula", "dmft ~ gender"),
        ("roc", "formula", "gender ~ age"),
        ("negbin", "formula", FORMULA),
        ("sem", "model", "mother_age ~ age"),
    ],
)
def test_a_formula_and_the_data_come_in_either_order(children, name, option, text):
    function = getattr(methods, name)
    named = function(data=children, **{option: text})
    for result in (
        function(text, children),
        function(text, data=children),
        function(children, text),
        function(children, **{option: text}),
    ):
        assert (repr(result), result.call.options) == (repr(named), {option: text})


def test_a_formula_with_no_response_may_lead():
    answers = rparity.load_data("builtin:quality-of-life")
    fit = methods.grm("~sex", answers, items=["g1_12", "g3_12", "g5_12"])
    assert list(fit.coef.index) == ["sexgirl"]


def test_check_takes_a_formula_and_the_data_in_either_order(children):
    for report in (
        rparity.check("poisson", FORMULA, children),
        rparity.check("poisson", FORMULA, data=children),
        rparity.check("poisson", "builtin:caries", FORMULA),
    ):
        assert (report.verdict, report.case.options) == ("agree", {"formula": FORMULA})
    assert check_properties("poisson", FORMULA, children).ok


def test_a_file_whose_name_has_a_tilde_is_no_formula(children, tmp_path):
    children.to_csv(path := tmp_path / "CHILDR~1.csv", index=False)
    assert rparity.check("shapiro", str(path), x="mother_age").ok
    assert rparity.check("poisson", str(path), FORMULA).case.options == {"formula": FORMULA}
    with pytest.raises(InputError, match=r"absent\.csv"):
        rparity.check("shapiro", "~/absent.csv", x="age")


@pytest.mark.parametrize(
    ("slip", "error", "message"),
    [
        (lambda d: rparity.check(FORMULA, d), InputError, "name the method before the formula"),
        (lambda d: rparity.check("lm", FORMULA), InputError, "no data"),
        (lambda d: rparity.check("pca", "~ age", d), InputError, "pca takes no formula"),
        (lambda d: methods.chisq("gender ~ snacks", d), InputError, "chisq takes no formula"),
        (lambda d: methods.ttest("dmft", d), InputError, "~"),
        (lambda d: methods.ttest("dmft ~ gender"), InputError, "ttest needs data"),
        (lambda d: methods.poisson("children.csv", FORMULA), InputError, "load_data"),
        (lambda d: methods.poisson(FORMULA, d, formula="dmft ~ 1"), TypeError, "once each"),
        (lambda d: methods.hurdle(FORMULA, d, "negbin"), TypeError, "Name its other options"),
    ],
)
def test_a_slip_in_the_arguments_is_named(children, slip, error, message):
    with pytest.raises(error, match=message):
        slip(children)


def test_a_summary_is_text_that_shows_as_the_result_does(fit):
    for result in (fit, rparity.check(fit)):
        summary = result.summary()
        assert summary == repr(summary) == str(result)
        assert summary._repr_html_() == result._repr_html_()
        assert "count_age" in summary._repr_html_()


def test_a_notebook_shows_the_users_text_as_text():
    hostile = "<img src=x>"
    counts = pd.DataFrame({hostile: [hostile, "b"] * 20, "y": [hostile] * 20 + ["c"] * 20})
    counts["y"] = pd.Categorical(counts["y"], [hostile, "c", f"{hostile}, unused"])
    with pytest.warns(methods.StatisticalWarning, match="unused"):
        page = methods.chisq(counts, x=hostile, y="y")._repr_html_()
    assert "<img" not in page
    assert "Chi-square test of &lt;img src=x&gt;" in page
    assert "&lt;img src=x&gt;, unused" in page
    assert page.count("<table") == 3


def test_a_results_internals_are_out_of_sight(fit):
    with provisionalcompleter():
        offered = {x.text for x in IPCompleter(namespace={"fit": fit}).completions("fit.", 4)}
    shown = pydoc.render_doc(fit.__class__, renderer=pydoc.plaintext)
    assert {"coef", "predict", "summary"} <= offered & set(dir(fit))
    assert not INTERNAL & (offered | set(dir(fit)) | dict(inspect.getmembers(type(fit))).keys())
    assert [name for name in INTERNAL if f" {name}:" in shown or f" {name}\n" in shown] == []


def test_a_result_pickles_with_its_internals(fit, children):
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.predict(children[:3]).equals(fit.predict(children[:3]))
    assert pickle.loads(pickle.dumps(fit.summary())) == copy.summary()
