import numpy as np
import pandas as pd

lung = pd.read_csv("lung.csv")
sites = pd.DataFrame({"inst": [1, 3, 6, 11, 12, 13, 16, 21, 22], "region": list("NNSSEEWWN")})
patients = lung.merge(sites, on="inst", how="left")
patients["died"] = patients.status - 1
patients["years"] = patients.time / 365.25
patients["sex"] = patients.sex.map({1: "Male", 2: "Female"})
patients["elderly"] = (patients.age >= 65).astype(int)
patients["lost_weight"] = (
    (patients["wt.loss"] > 10).astype(float).where(patients["wt.loss"].notna())
)
patients["calories"] = patients["meal.cal"]
patients["older_man"] = (patients.age > 70) & (patients.sex == "Male")

by_ecog = (
    patients.groupby("ph.ecog", dropna=False)
    .agg(n=("id", "size"), deaths=("died", "sum"), mean_age=("age", "mean"))
    .reset_index()
)
by_sex = patients.groupby("sex", as_index=False).agg(
    percent_died=("died", lambda x: 100 * x.mean()), sd_age=("age", lambda x: x.std())
)
median_time = np.median(patients.time)
