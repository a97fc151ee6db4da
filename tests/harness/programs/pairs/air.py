import numpy as np
import pandas as pd

air = pd.read_csv("airquality.csv").drop(columns="id")
air["date"] = pd.to_datetime({"year": 1973, "month": air.Month, "day": air.Day})
air["celsius"] = (air.Temp - 32) * 5 / 9
air["wind_kmh"] = air.Wind * 1.609344
air["half_temp"] = np.round(air.Temp / 2)
air["heat"] = pd.cut(
    air.Temp, [56, 70, 80, 97], labels=["cool", "warm", "hot"], include_lowest=True
)
air["ozone_ppb"] = air.Ozone
air["z_temp"] = (air.Temp - air.Temp.mean()) / air.Temp.std()

measured = air[air.Ozone.notna()]
breezy = air[air.Wind >= 8]
monthly = air.groupby("Month").agg(ozone=("Ozone", "mean"), var_wind=("Wind", "var"))
correlations = air[["Temp", "Wind", "Day"]].corr()
quartiles = air.Temp.quantile([0.25, 0.5, 0.75])
summary = {"n_days": len(air), "hottest": air.Temp.max()}
for month in range(5):
    print(month)
