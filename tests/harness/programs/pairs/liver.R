library(dplyr)
library(tidyr)

labs <- read.csv("pbcseq.csv") |> select(id, day, bili, albumin, chol, stage)
baseline <- read.csv("pbc.csv") |> select(id, age, sex, trt)
arms <- data.frame(trt = 1:2, arm = c("Penicillamine", "Placebo"))
people <- merge(baseline, arms, all.x = TRUE)
visits <- inner_join(people, labs, by = "id") |>
  mutate(log_bili = log(bili), high_bili = bili > 2, study_day = day + 1, cholesterol = chol,
         albumin_gl = 10 * albumin)

enrolled <- count(people, arm)
by_stage <- visits |>
  summarise(bili = mean(bili), .by = c(stage, arm)) |>
  pivot_wider(names_from = arm, values_from = bili)
