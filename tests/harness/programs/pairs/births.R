rm(list = ls())
suppressMessages(library(dplyr))

raw <- read.csv("birthwt.csv")
births <- raw |>
  filter(age >= 16) |>
  mutate(race = factor(c("white", "black", "other")[race]), mother.kg = lwt * 0.45359237,
         age.band = cut(age, c(0, 20, 25, 30, 50)), heavy = lwt > 130, visits = ftv + 1L,
         half.lwt = lwt / 2, half.rounded = round(half.lwt)) |>
  arrange(desc(lwt))

table.1 <- births |>
  group_by(smoke, race) |>
  summarise(n = n(), mean_bwt = mean(bwt), sd_bwt = sd(bwt), .groups = "drop")
var.age <- var(births$age)
by_race <- table(births$race)
model <- glm(low ~ age + smoke + race, binomial, births)
odds <- data.frame(ratio = exp(coef(model)), se = coef(summary(model))[, 2],
                   p = coef(summary(model))[, 4])
linear <- lm(bwt ~ lwt + smoke, births)
welch <- t.test(bwt ~ smoke, births)
plot(births$age)
