import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf


def fit(data):
    offset = np.log(data["open"])
    return smf.glm(
        "trips ~ origin + dest + km", data, offset=offset, family=sm.families.Poisson()
    ).fit()
