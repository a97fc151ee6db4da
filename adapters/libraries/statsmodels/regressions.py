"""Scripts for statsmodels' regressions."""

from ...formulas import Formula
from ...library import Writer
from ...script import Script, call, column, keyword

_SM = "import statsmodels.api as sm"
_SMF = "import statsmodels.formula.api as smf"
_LINKS = {
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
    "cauchit": "Cauchy",
    "log": "Log",
}


def _glm(model: Formula, formula: str, family: str, weights: str | None) -> None:
    arguments = keyword("offset", model.offset()), keyword("var_weights", column(weights))
    fit = call("smf.glm", formula, "data", f"family=sm.families.{family}", *arguments)
    model.script.add(_SM, _SMF, f"result = {fit}.fit()")


def _discrete(model: Formula, function: str, formula: str) -> None:
    fit = call(f"smf.{function}", formula, "data", keyword("offset", model.offset()))
    model.script.add(_SMF, f"result = {fit}.fit(disp=0)")


def _poisson(script: Script, formula: str, weights: str | None = None) -> None:
    model = Formula(script, formula, also=[weights])
    _glm(model, model.whole(), "Poisson()", weights)


def _negbin(script: Script, formula: str) -> None:
    model = Formula(script, formula)
    _discrete(model, "negativebinomial", model.whole())


def _logistic(
    script: Script, formula: str, link: str = "logit", weights: str | None = None
) -> None:
    model = Formula(script, formula, also=[weights])
    grouped = model.response.calls("cbind")
    response = " + ".join(map(model.name, model.response.children)) if grouped else model.events()
    if link in ("logit", "probit") and not (grouped or weights):
        _discrete(model, link, model.whole(response))
    else:
        family = f"Binomial(sm.families.links.{script.choose('link', link, _LINKS)}())"
        _glm(model, model.whole(response), family, weights)


def _zeroinfl(script: Script, formula: str, dist: str = "poisson", link: str | None = None) -> None:
    model = Formula(script, formula, parts=2)
    kinds = {"poisson": "ZeroInflatedPoisson", "negbin": "ZeroInflatedNegativeBinomialP"}
    if model.has_bar:
        model.no_offset(1)
    fit = call(
        f"sm.{script.choose('dist', dist, kinds)}",
        model.value(model.response),
        model.matrix(),
        keyword("exog_infl", model.matrix(1) if model.has_bar else None),
        keyword("offset", model.offset()),
        inflation=link and script.choose("link", link, {"logit": "logit", "probit": "probit"}),
    )
    script.add(_SM, f"result = {fit}.fit(disp=0)")


def _hurdle(
    script: Script, formula: str, dist: str | None = None, zero_dist: str = "binomial"
) -> None:
    model = Formula(script, formula, parts=2)
    model.no_offset()
    if model.parts[0].key != model.parts[1].key:
        script.refuse("different terms in the two parts", "Write the formula without a |.")
    # It has no binomial zero part, so R's default is met by its own.
    kinds = {None: None, "binomial": None, "poisson": "poisson", "negbin": "negbin"}
    fit = call(
        "HurdleCountModel",
        model.value(model.response),
        model.matrix(),
        dist=script.choose("dist", dist, kinds),
        zerodist=script.choose("zero_dist", zero_dist, kinds),
    )
    script.add(
        "from statsmodels.discrete.truncated_model import HurdleCountModel",
        f"result = {fit}.fit(disp=0)",
    )


def _multinom(script: Script, formula: str) -> None:
    model = Formula(script, formula)
    model.no_offset()
    fit = call("sm.MNLogit", model.value(model.response), model.matrix())
    script.add(_SM, f"result = {fit}.fit(disp=0)")


def _coxph(
    script: Script, formula: str, ties: str | None = None, cluster: str | None = None
) -> None:
    model = Formula(script, formula, also=[cluster], specials=("strata", "cluster"))
    entry, time, status = model.survival()
    strata, clusters = model.special("strata"), [cluster, *model.special("cluster")]
    fit = call(
        "smf.phreg",
        model.whole(time),
        "data",
        keyword("status", column(status)),
        keyword("entry", column(entry)),
        f"strata={call('data.groupby', by=strata)}.ngroup()" if strata else None,
        keyword("offset", model.offset()),
        ties=ties and script.choose("ties", ties, {"efron": "efron", "breslow": "breslow"}),
    )
    groups = keyword("groups", column(next(filter(None, clusters), None)))
    script.add(_SMF, f"result = {fit}.{call('fit', groups)}")


def _vif(script: Script, formula: str, family: str | None = None) -> None:
    """It looks at the predictors alone, whatever the family."""
    model = Formula(script, formula)
    design = model.frame.design
    if len(design.names) - design.intercept != len(design.terms):
        script.refuse("a term of several columns", "It has no generalised inflation factor.")
    script.add(
        "import pandas as pd",
        "from statsmodels.stats.outliers_influence import variance_inflation_factor",
        f"X = {model.matrix()}",
        "terms = {name: at.start for name, at in X.design_info.term_name_slices.items()}",
        "factors = {name: variance_inflation_factor(X.values, j) for name, j in terms.items() "
        "if name != 'Intercept'}",
        "result = {'vif': pd.Series(factors)}",
    )


WRITERS: dict[str, Writer] = {
    "poisson": _poisson,
    "negbin": _negbin,
    "zeroinfl": _zeroinfl,
    "hurdle": _hurdle,
    "logistic": _logistic,
    "multinom": _multinom,
    "coxph": _coxph,
    "vif": _vif,
}
