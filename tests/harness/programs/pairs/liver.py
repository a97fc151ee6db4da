import numpy as np
import pandas as pd

labs = pd.read_csv("pbcseq.csv")[["id", "day", "bili", "albumin", "chol", "stage"]]
baseline = pd.read_csv("pbc.csv")[["id", "trt", "sex", "age"]]
arms = pd.DataFrame({"trt": [1, 2], "arm": ["Penicillamine", "Placebo"]})
people = baseline.merge(arms, on="trt", how="left")
visits = labs.merge(people, on="id")
visits["log_bili"] = np.log(visits.bili)
visits["high_bili"] = visits.bili > 2
visits["study_day"] = visits.day + 1
visits["cholesterol"] = visits.chol
visits["albumin_gl"] = visits.albumin * 10

enrolled = people.groupby("arm", dropna=False).size().reset_index(name="n")
by_stage = visits.pivot_table(index="stage", columns="arm", values="bili", aggfunc="mean")
