heart <- read.csv("jasa.csv")
dates <- c("birth.dt", "accept.dt", "tx.date", "fu.date")
heart <- heart[c("id", dates, "fustat", "surgery", "mscore")]
heart[dates] <- lapply(heart[dates], as.Date, format = "%Y-%m-%d")
heart <- within(heart, {
  follow_up <- fu.date - accept.dt
  wait <- tx.date - accept.dt
  age <- as.numeric(accept.dt - birth.dt) / 365.25
  review <- accept.dt + 30
  group <- ifelse(is.na(tx.date), "Waiting", "Transplant")
  score <- mscore
  early <- follow_up <= 15
})

outcomes <- table(heart$group, heart$fustat)
mean_age <- tapply(heart$age, heart$group, mean)
sd_age <- sd(heart$age)
