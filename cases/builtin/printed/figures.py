"""The Python side of the papers' printed figures that need no raw data."""

from typing import Any

import pandas as pd
from scipy.special import chdtrc


def aic(data: pd.DataFrame, intercepts: int) -> dict[str, Any]:
    """AIC from each model's deviance and slopes."""
    models = data.set_index("model")
    values = models["deviance"] + 2 * (models["slopes"] + intercepts)
    return {"aic": values, "delta": values - values.min()}


def model_count(data: pd.DataFrame, risk_factors: int) -> dict[str, Any]:
    """Every subset of the risk factors, for each type of model and for each of its zero parts."""
    subsets = 2**risk_factors
    return {"by_type": len(data) * subsets, "by_zero_part": data["zero_parts"].sum() * subsets}


def observed_counts(data: pd.DataFrame, loglik: float) -> dict[str, Any]:
    """The sample's size and share of zeros, and the logarithmic score of a log-likelihood."""
    n = data["children"].sum()
    return {"n": n, "zeros": data["children"][data["dmft"] == 0].sum() / n, "logs": -loglik / n}


def confusion(data: pd.DataFrame) -> dict[str, Any]:
    """The margins and rates of a confusion matrix."""
    (tn, fp), (fn, tp) = data.pivot(index="diseased", columns="predicted").to_numpy()
    rates = {
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
    }
    return {"cases": tp + fn, "controls": tn + fp, "correct": tp + tn, **rates}


def chi_square(data: pd.DataFrame) -> dict[str, Any]:
    """The p-value of a chi-square statistic."""
    return {"p": chdtrc(data["df"].item(), data["statistic"].item())}


def exclusions(data: pd.DataFrame) -> dict[str, Any]:
    """The people left after each round of exclusions."""
    people = data.groupby("step")["people"].sum()
    analysed = people["recruited"] - people["diet"]
    return {
        "analysed": analysed,
        "followed": analysed - people["heart"],
        "itemised": people["reason"],
    }
