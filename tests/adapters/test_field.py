"""Each reported disagreement gets its cause: by name, from the fit, and from a plain function."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.stats.contingency_tables import mcnemar

from rparity.harness import check

CFA = "f1 =~ v1 + v2 + v3\nf2 =~ v4 + v5 + v6"
COX = {"formula": "Surv(time, status) ~ x + z"}
PAIRED = {"x": "a", "y": "b", "paired": True}


@dataclass
class Disagreement:
    name: str
    options: Any
    causes: set[str]
    library: str | None
    fit: Any = None
    """From the data, what the user has fitted."""
    read: Any = None
    """From that and the data, what a plain function would return."""
    verdicts: tuple[str, ...] = ("differ",)


def regression(fit, data):
    return {"coef": fit.params, "se": fit.bse, "loglik": fit.llf}


def result_of_test(result, data):
    return {"statistic": result.statistic, "p": result.pvalue}


def poisson_glm(formula, read=lambda data: data):
    return lambda d: smf.glm(formula, read(d), family=sm.families.Poisson()).fit()


def semopy_fit(data):
    import semopy

    model = semopy.Model(CFA)
    model.fit(data)
    return model


def semopy_criteria(model, data):
    import semopy

    measures = semopy.calc_stats(model).iloc[0]
    return {"fit": {"aic": measures["AIC"], "bic": measures["BIC"]}}


def lifelines_fit(data):
    from lifelines import CoxPHFitter

    return CoxPHFitter().fit(data, "time", "status")


def lifelines_test(data):
    from lifelines.statistics import proportional_hazard_test

    return proportional_hazard_test(lifelines_fit(data), data, time_transform="km")


def rotated_factors(data):
    fit = sm.Factor(data, 2).fit(maxiter=5000, tol=1e-10)
    fit.rotate("varimax")
    return fit


def mirts_intercepts(data):
    from rparity.methods import grm

    return grm(data).intercepts.to_numpy()


def groups(data):
    return data.y[data.g == "a"], data.y[data.g == "b"]


FIELD = [
    Disagreement(
        "cfa-aic-definition", {"model": CFA}, {"parameterisation"}, "semopy",
        semopy_fit, semopy_criteria,
    ),
    Disagreement(
        "coxph-baseline-centring", COX | {"basehaz_centered": False}, {"parameterisation"},
        "lifelines", lifelines_fit,
        lambda fit, d: {
            "baseline_hazard": fit.baseline_cumulative_hazard_.set_axis(["hazard"], axis=1)
            .reset_index(drop=True)
        },
    ),
    Disagreement(
        "coxph-breslow-vs-efron", COX, {"ties"}, "statsmodels",
        lambda d: smf.phreg("time ~ x + z", d, status=d.status.values).fit(), regression,
    ),
    Disagreement(
        "coxph-zph-different-test", COX | {"transform": "km"}, {"default-option"}, "lifelines",
        lifelines_test, lambda test, d: {"zph": test.summary[["p"]]},
    ),
    Disagreement(
        "efa-varimax-kaiser-normalisation", {"nfactors": 2, "fm": "pa", "rotate": "varimax"},
        {"default-option"}, "statsmodels", rotated_factors,
        lambda fit, d: {"loadings": fit.loadings},
    ),
    Disagreement(
        "grm-intercepts-vs-thresholds", {}, {"parameterisation"}, None,
        mirts_intercepts, lambda intercepts, d: {"thresholds": intercepts},
    ),
    Disagreement(
        "hurdle-zero-part-link", {"formula": "y ~ x"}, {"default-option"}, "statsmodels",
        lambda d: HurdleCountModel(d.y, sm.add_constant(d[["x"]])).fit(disp=0),
        lambda fit, d: {"coef": fit.params.to_numpy()[[2, 3, 0, 1]], "loglik": fit.llf},
    ),
    Disagreement(
        "kmeans-hartigan-wong-vs-lloyd", lambda d: {"centers": d.values[:4].tolist()},
        {"default-option"}, "scikit-learn",
        lambda d: KMeans(4, init=d.values[:4], n_init=1, tol=0).fit(d.values),
        lambda fit, d: {"cluster": fit.labels_, "tot_withinss": fit.inertia_},
    ),
    Disagreement(
        "logistic-default-l2-penalty", {"formula": "y ~ x + z"}, {"penalty"}, "scikit-learn",
        lambda d: LogisticRegression().fit(d[["x", "z"]], d.y),
        lambda fit, d: {"coef": np.r_[fit.intercept_, fit.coef_[0]]},
    ),
    Disagreement(
        "logistic-quasi-separation", {"formula": "y ~ x + g"}, {"boundary"}, "statsmodels",
        lambda d: smf.logit("y ~ x + g", d).fit(disp=0), regression, ("inconclusive",),
    ),
    Disagreement(
        "mcnemar-exact-default", {"x": "a", "y": "b"}, {"default-option"}, "statsmodels",
        lambda d: mcnemar(pd.crosstab(d.a, d.b)), result_of_test,
    ),
    Disagreement(
        "multinom-no-reference-class", {"formula": "y ~ x"}, {"parameterisation"}, None,
        lambda d: LogisticRegression(C=np.inf, tol=1e-10).fit(d[["x"]], d.y),
        lambda fit, d: {"coef": np.c_[fit.intercept_, fit.coef_]},
    ),
    Disagreement(
        "negbin-theta-infinite", {"formula": "y ~ x"}, {"boundary"}, "statsmodels",
        lambda d: smf.negativebinomial("y ~ x", d).fit(disp=0),
        lambda fit, d: {"coef": fit.params[:2], "theta": 1 / fit.params["alpha"]},
        ("differ", "inconclusive"),
    ),
    Disagreement(
        "negbin-theta-vs-alpha", {"formula": "y ~ x"}, {"information"}, "statsmodels",
        lambda d: smf.negativebinomial("y ~ x", d).fit(disp=0),
        lambda fit, d: {"coef": fit.params[:2], "se": fit.bse[:2]},
    ),
    Disagreement(
        "negbin-theta-vs-alpha", {"formula": "y ~ x"}, {"parameterisation"}, None,
        lambda d: smf.negativebinomial("y ~ x", d).fit(disp=0),
        lambda fit, d: {"coef": fit.params[:2], "theta": fit.params["alpha"]},
    ),
    Disagreement(
        "pca-n-vs-n-minus-one", {"nfactors": 2, "rotate": "none"}, {"divisor"}, "scikit-learn",
        lambda d: PCA().fit(StandardScaler().fit_transform(d)),
        lambda fit, d: {"values": fit.explained_variance_},
    ),
    Disagreement(
        "pca-n-vs-n-minus-one", {"nfactors": 2, "rotate": "none"},
        {"divisor", "parameterisation"}, None,
        lambda d: PCA().fit(StandardScaler().fit_transform(d)),
        lambda fit, d: {"values": fit.explained_variance_, "loadings": fit.components_[:2].T},
    ),
    Disagreement(
        "poisson-caret-is-xor", {"formula": "y ~ x + I(x^2)"}, {"coding"}, "statsmodels",
        poisson_glm("y ~ x + I(x^2)"), regression,
    ),
    Disagreement(
        "poisson-level-collation", {"formula": "y ~ g + x"}, {"reference-level"}, "statsmodels",
        poisson_glm("y ~ g + x"), regression,
    ),
    Disagreement(
        "poisson-none-label-read-as-missing", {"formula": "y ~ g + x"}, {"rows-used"}, "pandas",
        poisson_glm("y ~ g + x", lambda d: pd.read_csv(io.StringIO(d.to_csv(index=False)))),
        regression,
    ),
    Disagreement(
        "roc-auto-direction", {"formula": "y ~ score"}, {"default-option"}, "scikit-learn",
        lambda d: {"auc": roc_auc_score(d.y, d.score)},
    ),
    Disagreement(
        "ttest-welch-vs-pooled", {"formula": "y ~ g"}, {"default-option"}, "scipy",
        lambda d: stats.ttest_ind(*groups(d)), result_of_test,
    ),
    Disagreement(
        "ward-tied-distances", {"k": 4}, {"ties"}, "scipy", lambda d: linkage(d.values, "ward"),
        lambda tree, d: {"height": tree[:, 2], "cluster": fcluster(tree, 4, "maxclust")},
    ),
    Disagreement(
        "wilcox-float-noise-breaks-ties", PAIRED | {"correct": True}, {"ties", "parameterisation"},
        "scipy", lambda d: stats.wilcoxon(d.a, d.b, correction=True), result_of_test,
    ),
    Disagreement(
        "wilcox-float-noise-breaks-ties", PAIRED, {"ties", "default-option", "parameterisation"},
        "scipy",
    ),
    Disagreement(
        "wilcox-paired-continuity", PAIRED, {"default-option", "parameterisation"}, "scipy",
        lambda d: stats.wilcoxon(d.a, d.b), result_of_test,
    ),
    Disagreement(
        "wilcox-ranksums-ignores-ties", {"formula": "y ~ g"}, {"ties"}, "ranksums",
        lambda d: stats.ranksums(*groups(d)), result_of_test,
    ),
    Disagreement(
        "zeroinfl-default-zero-part", {"formula": "y ~ x"}, {"default-option", "information"},
        "statsmodels", lambda d: sm.ZeroInflatedPoisson.from_formula("y ~ x", d).fit(disp=0),
    ),
    Disagreement(
        "zeroinfl-default-zero-part", {"formula": "y ~ x"}, {"default-option"}, None,
        lambda d: sm.ZeroInflatedPoisson.from_formula("y ~ x", d).fit(disp=0),
        lambda fit, d: {"loglik": fit.llf, "aic": fit.aic},
    ),
    Disagreement(
        "zeroinfl-default-zero-part", {"formula": "y ~ x | x"}, {"information"}, "statsmodels",
    ),
]  # fmt: skip


def ways():
    for each in FIELD:
        marks = [pytest.mark.lifelines] if each.library == "lifelines" else []
        # In two of them the fault is in how the user reads the file, or which function they call.
        given = {
            "name": each.library not in (None, "pandas", "ranksums"),
            "fit": each.library and each.fit,
            "function": each.read,
        }
        for way in (way for way, applies in given.items() if applies):
            slow = [pytest.mark.sweep] * (each.name.startswith("cfa") and way == "fit")
            yield pytest.param(each, way, marks=marks + slow, id=f"{each.name}-{way}")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("known", "way"), list(ways()))
def test_the_disagreement_gets_its_cause_and_no_other(field, known, way):
    data, recorded = field(known.name)
    options = known.options(data) if callable(known.options) else known.options
    python = {
        "name": lambda: known.library,
        "fit": lambda: known.fit(data),
        "function": lambda: lambda data, **options: known.read(known.fit(data), data),
    }[way]()
    report = check(recorded["method"], data, python=python, **options)
    named = {cause.code for cause in report.causes if not cause.about_r}
    assert report.verdict in known.verdicts, str(report)
    # Whether a library's default tolerance reaches four digits varies with its version.
    assert named - {"python-stopped-early"} == known.causes, str(report)


def test_every_reported_disagreement_is_covered(request):
    folders = (request.config.rootpath / "tests" / "field").iterdir()
    assert {folder.name for folder in folders if folder.is_dir()} == {each.name for each in FIELD}
