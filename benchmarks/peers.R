# Run by peers.py, with a CSV file, a column to cluster on or "", and then the formulas.
# Prints each peer's best seconds.
arguments <- commandArgs(trailingOnly = TRUE)
# Given the types, a million rows load several times sooner.
first <- read.csv(arguments[1], nrows = 1000, stringsAsFactors = TRUE)
data <- read.csv(arguments[1], colClasses = sapply(first, class))
cluster <- if (nzchar(arguments[2])) arguments[2]
formulas <- lapply(arguments[-(1:2)], as.formula)
runs <- if (nrow(data) < 10000) 9 else 2

report <- function(name, adjusted_r2) {
  times <- replicate(runs, system.time(for (formula in formulas) adjusted_r2(formula))[["elapsed"]])
  cat(name, " ", min(times), "\n", sep = "")
}

if (is.null(cluster)) report("R `lm`", function(formula) summary(lm(formula, data))$adj.r.squared)
if (requireNamespace("fixest", quietly = TRUE)) {
  fixest::setFixest_nthreads(parallel::detectCores())
  fit <- function(formula) fixest::feols(formula, data, cluster = cluster, notes = FALSE)
  report("R `feols`", function(formula) fixest::r2(fit(formula), "ar2"))
}
