"""What a paper calls the things that reports name."""

import re
from collections.abc import Iterable

from ..catalogue import find_method
from ..catalogue.declaration import Kind
from ..model.findings import Findings, QuantityReport

_METHODS = {
    "aic_table": "ranking of models",
    "anova": "analysis of variance",
    "cfa": "confirmatory factor analysis",
    "chisq": "chi-square test",
    "cmh": "Cochran-Mantel-Haenszel test",
    "cor": "correlation",
    "coxph": "Cox regression",
    "describe": "descriptive statistics",
    "diagnostics": "measures of fit or influence",
    "efa": "exploratory factor analysis",
    "fisher": "Fisher's exact test",
    "friedman": "Friedman test",
    "gee": "generalised estimating equations",
    "glm": "generalised linear model",
    "grm": "graded response model",
    "hosmer_lemeshow": "Hosmer-Lemeshow test",
    "hurdle": "hurdle regression",
    "kappa": "Cohen's kappa",
    "kmeans": "k-means clustering",
    "kruskal": "Kruskal-Wallis test",
    "ks": "Kolmogorov-Smirnov test",
    "lm": "linear regression",
    "lmer": "linear mixed model",
    "logistic": "binomial regression",
    "logrank": "log-rank test",
    "margins": "marginal effects, predictions or contrasts",
    "mcnemar": "McNemar test",
    "ordinal": "ordinal regression",
    "p_adjust": "adjusted p-values",
    "pca": "principal component analysis",
    "poisson": "Poisson regression",
    "prcomp": "principal component analysis",
    "proportion": "inference on proportions",
    "quantreg": "quantile regression",
    "roc": "ROC analysis",
    "roc_test": "DeLong's test",
    "shapiro": "Shapiro-Wilk test",
    "survfit": "Kaplan-Meier estimate",
    "ttest": "t test",
    "tukey": "Tukey's pairwise comparisons",
    "variances": "test of equal variances",
    "vif": "variance inflation factors",
    "vuong": "Vuong's test",
    "ward": "Ward's clustering",
    "wilcox": "Wilcoxon test",
    "zeroinfl": "zero-inflated regression",
}
_QUANTITIES = {
    "adj_r_squared": "adjusted R\u00b2",
    "aic": "AIC",
    "aicc": "AICc",
    "auc": "AUC",
    "bic": "BIC",
    "coef": "estimate",
    "conf_int": "confidence interval",
    "cooks_distance": "Cook's distance",
    "cox_snell": "Cox-Snell R\u00b2",
    "cv": "CV",
    "df_residual": "residual df",
    "dof": "df",
    "f_p": "p-value of F",
    "f_statistic": "F statistic",
    "fit": "fit measure",
    "fitted": "fitted values",
    "iqr": "IQR",
    "loglik": "log-likelihood",
    "loglik_null": "null log-likelihood",
    "lr_p": "p-value of the likelihood ratio",
    "lr_statistic": "likelihood-ratio statistic",
    "mad": "MAD",
    "mcfadden": "McFadden R\u00b2",
    "mean_sq": "mean square",
    "mi": "modification index",
    "n_events": "number of events",
    "npv": "NPV",
    "p": "p-value",
    "ppv": "PPV",
    "r_squared": "R\u00b2",
    "sd": "SD",
    "sdev": "SD",
    "se": "standard error",
    "sigma": "residual SD",
    "statistic": "test statistic",
    "std_all": "standardised estimate",
    "sum_sq": "sum of squares",
    "values": "eigenvalue",
    "var": "variance",
    "vif": "VIF",
    "wald_ci": "Wald interval",
    "profile_ci": "profile interval",
    "zph": "proportional hazards test",
}
_LIMIT = re.compile(r"(?:(.*), )?(lower|upper|[\d.]+ %)")
_FITTED_BEFOREHAND = re.compile(r"a \S+ that was already computed|\w+ from [\w-]+")


def method_title(report: Findings) -> str:
    """Name the kind of analysis, as within a sentence. A user's own functions have none."""
    if not report.method:
        return ""
    if report.method == "logistic" and report.case.options.get("link") in (None, "logit"):
        return "logistic regression"
    if report.method == "fisher" and report.quantities and "p" not in report.quantities:
        return "odds ratio of a 2 by 2 table"
    summary = re.split("[:,]", find_method(report.method).summary)[0]
    return _METHODS.get(report.method) or summary[:1].lower() + summary[1:]


def quantity_title(report: Findings, name: str) -> str:
    """Name a quantity, as within a sentence. A name that the user chose stays as it is."""
    judged = report.quantities.get(name)
    is_own = judged and judged.quantity.rule.kind is Kind.USER and not report.method
    if is_own or not report.method or not name.isidentifier():
        return name
    if name in _QUANTITIES:
        return _QUANTITIES[name]
    if stem := re.fullmatch(r"se_(.+)|(.+)_se", name):
        return f"standard error of {quantity_title(report, stem[1] or stem[2])}"
    if name.endswith("_ci"):
        return f"{quantity_title(report, name[:-3])} interval"
    return name.replace("_", " ")


def is_interval(judged: QuantityReport) -> bool:
    """Say whether a quantity's last axis is a lower and an upper limit."""
    labels = getattr(judged.r, "axes", [()])[-1]
    named = judged.name == "conf_int" or judged.name.endswith("_ci")
    return named and len(labels) == 2 and all(_LIMIT.fullmatch(str(each)) for each in labels)


def figure_title(report: Findings, name: str, label: str) -> str:
    """Name one cell of a quantity, as in "the p-value of age"."""
    title = quantity_title(report, name)
    judged = report.quantities.get(name)
    if judged and is_interval(judged) and (limit := _LIMIT.fullmatch(label)):
        title, label = f"{limit[2]} limit of the {title}", limit[1]
    return "the " * bool(report.method) + title + (f" of {label}" if label else "")


def sides(report: Findings) -> tuple[str, str]:
    """Return what the two sides are called. Two files go by their names."""
    return report.case.paired.sides if report.case.paired else ("Python", "R")


def python_side(report: Findings) -> str:
    """Say whose code gave Python's values, or nothing where it has no name."""
    name = report.python_name
    if report.case.is_native or name == "native":
        return "rparity"
    if is_fitted_beforehand(report) and not report.case.reply:
        return report.library
    return "" if name in ("<lambda>", "dict", "Series", "partial") else name


def is_fitted_beforehand(report: Findings) -> bool:
    """Say whether Python's side is a result whose code rparity has not seen."""
    return bool(_FITTED_BEFOREHAND.fullmatch(report.python_call))


def capitalised(text: str) -> str:
    """Open a text of ours with a capital, unless it opens with a symbol such as p or n."""
    return text if re.match(r"(?:\w|df)\b", text) else text[:1].upper() + text[1:]


def counted(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def joined(items: Iterable[str]) -> str:
    """Return "a, b and c"."""
    *first, last = [*items] or [""]
    return " and ".join(filter(None, (", ".join(first), last)))
