# Run by peers.py, with a CSV file and then the formulas. Prints each peer's best seconds.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1], stringsAsFactors = TRUE)
formulas <- lapply(arguments[-1], as.formula)

report <- function(name, adjusted_r2) {
  times <- replicate(2, system.time(for (formula in formulas) adjusted_r2(formula))[["elapsed"]])
  cat(name, " ", min(times), "\n", sep = "")
}

report("R `lm`", function(formula) summary(lm(formula, data))$adj.r.squared)
if (requireNamespace("fixest", quietly = TRUE)) {
  fixest::setFixest_nthreads(parallel::detectCores())
  report("R `feols`", function(formula) fixest::r2(fixest::feols(formula, data), "ar2"))
}
