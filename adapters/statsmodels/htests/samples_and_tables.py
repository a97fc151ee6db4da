"""Hypothesis tests in statsmodels."""

from typing import Any

from ....methods.htests.tables import square_table
from ...adapter import Entry, Given, Reading
from ...samples import write_samples, write_square_table, write_table
from ...script import Script, call

_ALTERNATIVES = {None: None, "two.sided": "two-sided", "less": "smaller", "greater": "larger"}
_TABLES = "from statsmodels.stats import contingency_tables"


def _write_ttest(
    script: Script,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    paired: bool = False,
    alternative: str | None = None,
    mu: float | None = None,
    var_equal: bool | None = None,
) -> None:
    two = write_samples(script, formula, x, y, paired)
    common = {"value": mu, "alternative": _ALTERNATIVES[alternative]}
    if two and not paired:
        usevar = {None: None, True: "pooled", False: "unequal"}[var_equal]
        test = call("weightstats.ttest_ind", "x", "y", usevar=usevar, **common)
    else:
        test = call(f"weightstats.DescrStatsW({'x - y' if paired else 'x'}).ttest_mean", **common)
    script.add(
        "from statsmodels.stats import weightstats",
        f"statistic, p, df = {test}",
        "result = {'statistic': statistic, 'p': p, 'df': df}",
    )


def _write_chisq(
    script: Script, x: str, y: str | None = None, correct: bool = True, weights: str | None = None
) -> None:
    """It never corrects for continuity, which meets ``correct = False``."""
    if y is None:
        script.refuse("a single column", 'Give y, or use python = "scipy".')
    write_table(script, x, y, weights)
    script.add(_TABLES, "result = contingency_tables.Table(table).test_nominal_association()")


def _write_mcnemar(
    script: Script,
    x: str,
    y: str,
    correct: bool | None = None,
    exact: bool | None = None,
    weights: str | None = None,
) -> None:
    write_square_table(script, x, y, weights)
    if len(square_table(script.data, x, y, weights)[0]) > 2:
        test = "SquareTable(table).symmetry()"
    else:
        test = call("mcnemar", "table", exact=exact, correction=correct)
    script.add(_TABLES, f"result = contingency_tables.{test}")


def _write_kappa(script: Script, x: str, y: str, weights: str | None = None) -> None:
    write_square_table(script, x, y, weights)
    script.add(
        "from statsmodels.stats.inter_rater import cohens_kappa", "result = cohens_kappa(table)"
    )


def _read_test(result: Any, given: Given) -> Reading:
    if not (hasattr(result, "statistic") and hasattr(result, "pvalue")):
        given.refuse(f"a {type(result).__name__}", "the test's result, with statistic and pvalue")
    values = {"statistic": result.statistic, "p": result.pvalue}
    return Reading(values | ({"df": result.df} if hasattr(result, "df") else {}))


def _read_kappa(result: Any, given: Given) -> Reading:
    given.require(result, "KappaResults")
    prefix = "" if result.weights is None else "weighted_"
    values = {"kappa": result.kappa, "se": result.std_kappa}
    if given.options.get("alpha", 0.05) == 0.05:
        values["kappa_ci"] = [result.kappa_low, result.kappa_upp]
    return Reading({prefix + name: value for name, value in values.items()})


ENTRIES = (
    Entry("ttest", write=_write_ttest, read=_read_test),
    Entry("chisq", write=_write_chisq, read=_read_test),
    Entry("mcnemar", write=_write_mcnemar, read=_read_test),
    Entry("kappa", write=_write_kappa, read=_read_kappa),
)
