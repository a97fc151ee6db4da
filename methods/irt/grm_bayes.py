"""The explanatory graded response model, by Markov chain Monte Carlo."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ...documentation import documented
from ..core.method import formula_may_lead, method
from .likelihood import natural_scale
from .model import chosen_priors
from .occasion import one_occasion
from .posterior import BayesFit, Effects, item_draws, posterior_fields
from .responses import Merge
from .sampler import Schedule, sample


@formula_may_lead
@method
@documented(one_occasion, Schedule)
def grm_bayes(
    data: pd.DataFrame,
    *,
    items: Sequence[str] | None = None,
    formula: str | None = None,
    merge: Merge = None,
    priors: Mapping[str, float] | None = None,
    draws: int = 1000,
    warmup: int = 300,
    chains: int = 4,
    seed: int = 1,
    jobs: int | None = None,
) -> BayesFit:
    """Sample the posterior of the model that ``grm`` fits, by Hamiltonian Monte Carlo.

    Example:
        >>> import rparity
        >>> pilot = rparity.load_data("builtin:quality-of-life-pilot")
        >>> items = ["q3_12", "q5_12", "q6_12", "g1_12"]
        >>> fit = rparity.methods.grm_bayes("~ dmft_12", pilot, items=items, merge=[2, 3, 4])
        >>> list(fit.coefficients.index), fit.draws.shape
        (['dmft_12'], (4000, 13))
    """
    schedule, sds = Schedule(draws, warmup, chains, seed, jobs), chosen_priors(priors)
    occasion = one_occasion(data, items, formula, merge, sds)
    model = occasion.model
    drawn = sample(model, schedule)
    natural = natural_scale(model, drawn.free).reshape(draws * chains, -1)
    effects = Effects("coef", occasion.covariates, natural[:, model.coefs])
    fields = posterior_fields(
        model,
        drawn,
        item_draws(model, natural, list(occasion.categories), effects.at_centre),
        [effects],
        categories=occasion.categories,
        origin=effects.at_centre,
        index=occasion.index,
        priors=sds,
        diagnoses=occasion.diagnoses,
    )
    # With one regression, its rows need no prefix.
    for name in ("coefficients", "contrasts"):
        fields[name] = fields[name].rename(lambda label: label[len("coef[") : -1])
    return BayesFit(**fields, notes=tuple(occasion.notes))
