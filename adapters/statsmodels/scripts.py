"""What the scripts for statsmodels share."""

from collections.abc import Sequence

from ..formulas import Formula
from ..script import call, column, keyword

SM = "import statsmodels.api as sm"
SMF = "import statsmodels.formula.api as smf"


def write_glm(
    model: Formula, formula: str, family: str, weights: str | None, fitting: Sequence[str] = ()
) -> None:
    arguments = keyword("offset", model.offset()), keyword("var_weights", column(weights))
    made = call("smf.glm", formula, "data", f"family=sm.families.{family}", *arguments)
    model.script.add(SM, SMF, f"result = {made}.{call('fit', *fitting)}")


def write_discrete(
    model: Formula, function: str, formula: str, fitting: Sequence[str] = ()
) -> None:
    made = call(f"smf.{function}", formula, "data", keyword("offset", model.offset()))
    model.script.add(SMF, f"result = {made}.{call('fit', 'disp=0', *fitting)}")
