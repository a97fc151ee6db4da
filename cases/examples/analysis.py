"""An ordinary analysis of simulated data, for `rparity verify`. It knows nothing of R."""

import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats

from rparity import load_data

children = load_data("builtin:caries")
children["caries"] = (children.dmft > 0).astype(int)
girls, boys = (group.dmft for _, group in children.groupby("gender"))

stats.ttest_ind(girls, boys, equal_var=False)
stats.chi2_contingency(pd.crosstab(children.motivation, children.caries))
smf.logit("caries ~ age + gender + motivation", children).fit(disp=0)
smf.poisson("dmft ~ age + gender + motivation", children).fit(disp=0)
