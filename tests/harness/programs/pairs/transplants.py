import pandas as pd

dates = ["birth.dt", "accept.dt", "tx.date", "fu.date"]
heart = pd.read_csv("jasa.csv", parse_dates=dates)[["id", *dates, "fustat", "surgery", "mscore"]]
heart["follow_up"] = (heart["fu.date"] - heart["accept.dt"]).dt.days
heart["wait"] = heart["tx.date"] - heart["accept.dt"]
heart["age"] = (heart["accept.dt"] - heart["birth.dt"]).dt.days / 365.25
heart["review"] = heart["accept.dt"] + pd.Timedelta(days=30)
heart["group"] = heart["tx.date"].notna().map({True: "Transplant", False: "Waiting"})
heart["score"] = heart.mscore
heart["early"] = heart.follow_up <= 15

outcomes = pd.crosstab(heart.group, heart.fustat)
mean_age = heart.groupby("group").age.mean()
sd_age = heart.age.std()
