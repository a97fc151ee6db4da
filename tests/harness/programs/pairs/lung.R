library(dplyr)

lung <- read.csv("lung.csv")
sites <- tibble(inst = c(1, 3, 6, 11, 12, 13, 16, 21, 22),
                region = strsplit("NNSSEEWWN", "")[[1]])
patients <- lung |>
  left_join(sites, by = "inst") |>
  mutate(died = status == 2, years = time / 365.25,
         sex = factor(sex, 1:2, c("Male", "Female")), elderly = age >= 65,
         lost_weight = wt.loss > 10, calories = meal.cal, older_man = age > 70 & sex == "Male")

by_ecog <- summarise(group_by(patients, ph.ecog), n = n(), deaths = sum(died), mean_age = mean(age))
by_sex <- summarise(patients, percent_died = 100 * mean(died), sd_age = sd(age), .by = sex)
median_time <- median(patients$time)
