air <- read.csv("airquality.csv")[-1]
air$date <- as.Date(sprintf("1973-%d-%d", air$Month, air$Day))
air$celsius <- (air$Temp - 32) / 1.8
air$wind_kmh <- air$Wind * 1.609344
air$half_temp <- round(air$Temp / 2)
air$heat <- cut(air$Temp, c(56, 70, 80, 97), c("cool", "warm", "hot"), include.lowest = TRUE)
air$ozone_ppb <- air$Ozone
air$z_temp <- scale(air$Temp)

measured <- subset(air, !is.na(Ozone))
breezy <- air[air$Wind >= 8, ]
monthly <- data.frame(ozone = tapply(air$Ozone, air$Month, mean, na.rm = TRUE),
                      var_wind = tapply(air$Wind, air$Month, var), Month = 5:9)
correlations <- cor(air[c("Temp", "Wind", "Day")])
quartiles <- quantile(air$Temp, c(0.25, 0.5, 0.75))
summary <- list(n.days = nrow(air), hottest = max(air$Temp))
for (month in 1:5) next
