"""The declaration of ``grm_bayes``."""

from collections.abc import Collection

from ..problem import Awkward, Draw, Problem, predictors
from .posterior import bayesian
from .simulation import drawn_answers, formula, sampling

# JAGS's time goes with the answers, and its mixing with the weight of the data against the prior.
# So Bayesian problems have few people and firm priors, and can still exclude the default margin.
_FEW_PEOPLE = (25, 40)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw three items and a covariate or two."""
    drawn = predictors(draw, awkward, rows=_FEW_PEOPLE, most=1)
    categories = [draw.integer(2, 4) for _ in range(3)]
    trait = drawn.linear + drawn.rng.normal(size=len(drawn.data))
    answers = drawn_answers(drawn.rng, trait, categories, "", awkward)
    options = {"items": list(answers), "formula": formula(drawn), **sampling(draw, 1000)}
    return Problem(drawn.data.join(answers), options)


METHOD = bayesian("grm_bayes", "Explanatory graded response model by MCMC", _problem)
