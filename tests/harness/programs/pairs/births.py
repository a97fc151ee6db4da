import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats

raw = pd.read_csv("birthwt.csv")
births = raw[raw.age >= 16].copy()
births["race"] = births.race.map({1: "white", 2: "black", 3: "other"})
births["mother_kg"] = births.lwt * 0.45359237
births["age_band"] = pd.cut(births.age, [0, 20, 25, 30, 50])
births["heavy"] = births.lwt > 130
births["visits"] = births.ftv + 1
births["half_lwt"] = births.lwt / 2
births["half_rounded"] = births.half_lwt.round()

table_1 = births.groupby(["race", "smoke"]).agg(
    n=("bwt", "size"), mean_bwt=("bwt", "mean"), sd_bwt=("bwt", lambda x: np.std(x, ddof=1))
)
var_age = np.var(births.age, ddof=1)
by_race = births.race.value_counts()
model = smf.logit("low ~ age + smoke + C(race)", births).fit(disp=0)
odds = pd.DataFrame({"ratio": np.exp(model.params), "se": model.bse, "p": model.pvalues})
linear = smf.ols("bwt ~ lwt + smoke", births).fit()
welch = stats.ttest_ind(
    births.bwt[births.smoke == 0], births.bwt[births.smoke == 1], equal_var=False
)
