import numpy as np
import pandas as pd
from scipy.stats import poisson


def moments(data):
    return {"mean": data.x.mean(), "sd": data.x.std()}


def two_newton_steps(data, formula):
    design = np.column_stack([np.ones(len(data)), data.x])
    coef = np.array([np.log(data["count"].mean()), 0.0])
    for _ in range(2):
        mean = np.exp(design @ coef)
        coef += np.linalg.solve(design.T * mean @ design, design.T @ (data["count"] - mean))
    loglik = poisson.logpmf(data["count"], np.exp(design @ coef)).sum()
    return {"coef": pd.Series(coef, ["(Intercept)", "x"]), "loglik": loglik}
