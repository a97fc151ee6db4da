"""The result of a search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.method import fit_model
from ...core.result import Result
from ..fit import CountFit
from .ranking import Ranked
from .screening import Screen
from .space import TYPES, Group, Spec
from .summaries import coefficient_columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SMALL = 640
"""R can refit every model of a search this small."""
_SAMPLED = 3


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountSearch(Result):
    """The best count models of each type, and the risk factors in them.

    In the printed signs, ``+`` and ``-`` mark a coefficient that significantly raises or lowers the
    count, and ``o`` one that does not; ``o|+`` is the count part, then the zero part.

    Attributes:
        n: The number of rows, which are complete in every candidate.
        models_considered, models_fitted: The size of the search, and how many were fitted.
        best: The top models within each ``type``, ``zero_part`` and ``criterion``, with their
            ``rank``, ``formula``, ``loglik``, ``df`` and the criterion's ``value``. ``boundary`` is
            true where the fit is a limit.
        inclusion: For each term and criterion, the proportion of ``best`` that has the term, and
            those in which one of its coefficients significantly raises, or lowers, the count.
        effects: The coefficients of the models ranked first. ``effect`` is 1 or -1 where one
            significantly raises or lowers the count.
        importance, importance_by_type: After enumeration: for each term, the summed Akaike or
            Schwarz weights of the models that have it, overall and within each type and zero part.
    """

    _internal = "restart"

    n: int
    models_considered: int
    models_fitted: int
    best: pd.DataFrame
    inclusion: pd.DataFrame
    effects: pd.DataFrame
    importance: pd.DataFrame | None
    importance_by_type: pd.DataFrame | None
    _screen: Screen
    _ranked: Sequence[Ranked]
    _seed: int

    def model(self, row: int | None = None) -> dict[str, Any]:
        """Describe a row of ``best``, by default the winner by the first criterion."""
        best = self.best
        if row is None:
            row = int(best["value"][best["criterion"] == best["criterion"][0]].idxmin())
        if row not in best.index:
            raise InputError(f"row is {row!r}, but the rows of best are 0 to {len(best) - 1}.")
        model, weights = TYPES[best["type"][row]], self.call and self.call.options.get("weights")
        options = {"method": model.dist if model.kind == "glm" else model.kind}
        options |= {"formula": best["formula"][row]}
        options |= {} if model.kind == "glm" else {"dist": model.dist}
        return options | ({"weights": str(weights)} if weights else {})

    def fit(self, row: int | None = None) -> CountFit:
        """Fit a row of ``best`` to the rows that the search used."""
        data = self.call.data if self.call else None
        rows = self._screen.candidates.frame.rows
        fit: CountFit = fit_model(self.model(row), None if data is None else data.iloc[rows])
        return fit

    @cached_property
    def models(self) -> pd.DataFrame:
        """The models that are compared with R: all if few, else the best and a seeded sample."""
        fits = self._screen.refits
        records = [(fits[spec].loglik, fits[spec].df) for spec in self._checked.values()]
        return pd.DataFrame(records, pd.Index(list(self._checked)), ["loglik", "df"])

    @property
    def checked_importance(self) -> pd.DataFrame | None:
        """``importance``, if the search is small enough for R to work it out too."""
        return self.importance if self.models_considered <= SMALL else None

    @cached_property
    def restart(self) -> dict[str, Any]:
        """Where each zero-inflated model in ``models`` has its maximum, for R to confirm."""
        candidates, maxima = self._screen.candidates, {}
        for label, spec in self._checked.items():
            if TYPES[spec.type].kind == "zeroinfl":
                pairs = zip(*coefficient_columns(candidates, spec), strict=True)
                names = [
                    ("count_", "zero_")[part] + candidates.design.names[j] for j, part in pairs
                ]
                fit = self._screen.refits[spec]
                point = [fit.loglik, *fit.parameters.tolist()]
                maxima[label] = dict(zip(["loglik", *names, "log_theta"], point, strict=False))
        return {"peaks": maxima} if maxima else {}

    def heading(self) -> str:
        return (
            f"count_search: {self.models_considered:,} models of {self.n:,} rows, "
            f"of which {self.models_fitted:,} were fitted"
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        for criterion, winners in self.best[self.best["rank"] == 1].groupby(
            "criterion", sort=False
        ):
            name = str(criterion).upper()
            winners = winners.sort_values("value", kind="stable").set_index(["type", "zero_part"])
            fit = winners[["loglik", "df", "value", "boundary"]].rename(columns={"value": name})
            tables[f"Best model of each type by {name}"] = fit
            tables[f"Terms in the best models by {name}"] = self._signs(str(criterion), fit.index)
        tables["Inclusion in the top models"] = self.inclusion
        if self.importance is not None:
            tables["Importance: the weight of the models that have each term"] = self.importance
        return tables

    def figures(self) -> dict[str, Figure]:
        """Return a plot of how the types compare, with their best models' terms, by title."""
        from .plots import model_space

        return {"Model space": model_space(self)}

    def _signs(self, criterion: str, winners: pd.Index) -> pd.DataFrame:
        """Mark each coefficient +, - or, if it is not significant, o; as "count|zero"."""
        effects = self.effects[self.effects["criterion"] == criterion]
        used = set(effects["coefficient"])
        names = [name for name in self._screen.candidates.design.names if name in used]
        marks = {
            (type, zero_part, part, name): "-o+"[effect + 1]
            for type, zero_part, part, name, effect in effects[
                ["type", "zero_part", "part", "coefficient", "effect"]
            ].to_numpy()
        }

        def cell(type: str, zero_part: str, name: str) -> str:
            count, zero = (marks.get((type, zero_part, p, name), "") for p in ("count", "zero"))
            return f"{count or ' '}|{zero}" if zero else count

        labels = [type if part == "none" else f"{type} ({part})" for type, part in winners]
        return pd.DataFrame(
            [[cell(w[0], w[1], name) for w in winners] for name in names], names, labels
        )

    @cached_property
    def _checked(self) -> dict[str, Spec]:
        groups = dict.fromkeys(row.group for row in self._ranked)
        if self.models_considered <= SMALL:
            specs = [spec for group in groups for spec in _every_model(group)]
        else:
            rng = np.random.default_rng(abs(self._seed))
            specs = [row.spec for row in self._ranked]
            specs += [_random_model(group, rng) for group in groups for _ in range(_SAMPLED)]
        self._screen.refit(specs)
        formula = self._screen.candidates.formula
        return {f"{spec.type}: {formula(spec.mask, spec.zero_mask)}": spec for spec in specs}


def _every_model(group: Group) -> Iterator[Spec]:
    masks = [np.arange(1 << space.bits) for space in group.spaces]
    allowed = [m[space.allowed(m)].tolist() for m, space in zip(masks, group.spaces, strict=True)]
    return (group.spec(*each) for each in product(*allowed))


def _random_model(group: Group, rng: np.random.Generator) -> Spec:
    candidates = group.candidates

    def subset() -> int:
        mask = 0
        # Margins come before their interactions in a formula.
        for bit in candidates.term_bits.tolist():
            if rng.random() < 0.5 and candidates.allowed(np.array([mask | bit]))[0]:
                mask |= bit
        return mask

    shift = len(candidates.order)
    return group.spec(*(subset() | (subset() << shift) * (s.halves - 1) for s in group.spaces))
