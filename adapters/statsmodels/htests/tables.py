"""statsmodels' tests of association, symmetry and agreement in a table."""

from typing import Any

from ....methods.htests.tables import square_table
from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...htest_data import answered, of_table
from ...samples import write_square_table, write_table
from ...script import Script, call
from .results import MODULE, TABLES, of_shifted, read_test


def _write_chisq(
    script: Script, x: str, y: str | None = None, correct: bool = True, weights: str | None = None
) -> None:
    """It never corrects for continuity, which meets ``correct = False``."""
    if y is None:
        script.refuse("a single column", 'Give y, or use python = "scipy".')
    write_table(script, x, y, weights)
    script.add(TABLES, "result = contingency_tables.Table(table).test_nominal_association()")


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
    script.add(TABLES, f"result = contingency_tables.{test}")


def _write_kappa(script: Script, x: str, y: str, weights: str | None = None) -> None:
    write_square_table(script, x, y, weights)
    script.add(
        "from statsmodels.stats.inter_rater import cohens_kappa", "result = cohens_kappa(table)"
    )


def _read_kappa(result: Any, given: Given) -> Reading:
    given.require(result, "KappaResults")
    prefix = "" if result.weights is None else "weighted_"
    values = {"kappa": result.kappa, "se": result.std_kappa}
    if given.options.get("alpha", 0.05) == 0.05:
        values["kappa_ci"] = [result.kappa_low, result.kappa_upp]
    return Reading({prefix + name: value for name, value in values.items()})


def _nominal_association(result: Any, self: Any) -> Question:
    return of_shifted("chisq", self, defaults={"correct": False})


def _symmetry(result: Any, self: Any) -> Question:
    return of_shifted("mcnemar", self, defaults={"correct": False})


def _mcnemar(
    result: Any, table: Any, exact: bool | None = None, correction: bool = True
) -> Question:
    stated = None if exact is None else bool(exact)
    question = of_table("mcnemar", table, exact=stated, correct=None if correction else False)
    return answered(
        question,
        {"statistic": result.statistic, "p": result.pvalue},
        defaults={"exact": True},
        definitions=["corrected_past_zero"] * bool(stated is False and correction),
    )


def _cohens_kappa(
    result: Any, table: Any, wt: str | None = None, return_results: bool = True
) -> Question:
    powers = {None: None, "linear": 1, "ca": 1, "quadratic": None, "fc": None}
    if wt not in powers:
        raise Unsupported("R's weights are linear or quadratic.")
    question = of_table("kappa", table, w_exp=powers[wt])
    return (
        question
        if return_results
        else answered(question, {"weighted_" * bool(wt) + "kappa": result})
    )


ENTRIES = (
    Entry(
        "chisq",
        _write_chisq,
        read_test,
        calls={f"{MODULE}:Table.test_nominal_association": _nominal_association},
    ),
    Entry(
        "mcnemar",
        _write_mcnemar,
        read_test,
        calls={f"{MODULE}:mcnemar": _mcnemar, f"{MODULE}:SquareTable.symmetry": _symmetry},
    ),
    Entry(
        "kappa",
        _write_kappa,
        _read_kappa,
        ("KappaResults",),
        calls={"statsmodels.stats.inter_rater:cohens_kappa": _cohens_kappa},
    ),
)
