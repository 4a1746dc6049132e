"""What a flag is, and what each code means."""

from dataclasses import dataclass
from typing import NamedTuple

from regreport.options import Severity


class Kind(NamedTuple):
    severity: Severity
    tag: str  # for the leaderboard
    title: str
    advice: str  # advice.py suits it to the verdict and the options


KINDS = {
    "failed": Kind(
        "critical", "bad formula", "Could not be fitted", "Correct the formula and run it again."
    ),
    "cross_check_failed": Kind(
        "critical",
        "cross-check failed",
        "Two independent calculations disagree",
        "Do not use this model's figures. Rescale or drop extreme columns, and report it as a bug.",
    ),
    "response_leak": Kind(
        "critical",
        "uses the outcome",
        "The outcome is among its own predictors",
        "Remove those terms. If the rows follow time, use earlier values only, by way of `lag`.",
    ),
    "saturated": Kind(
        "critical",
        "too few rows",
        "As many coefficients as rows",
        "Use fewer terms, or collect more rows.",
    ),
    "negative_r2": Kind(
        "critical",
        "negative R²",
        "Worse than guessing the average",
        "Give the model an intercept, unless the outcome must be zero when every input is.",
    ),
    "overfitting_cliff": Kind(
        "critical",
        "overfitting cliff",
        "Overfitting cliff: its fit does not hold on unseen rows",
        "Prefer a simpler model, or collect more rows.",
    ),
    "series_in_disguise": Kind(
        "critical",
        "looks like a series",
        "The rows look like a series in time",
        "Say whether the rows follow time.",
    ),
    "perfect_fit": Kind(
        "warning",
        "perfect fit",
        "Too good to be true",
        "Check that no predictor was calculated from the outcome.",
    ),
    "negative_adj_r2": Kind(
        "warning",
        "negative adjusted R²",
        "Explains no more than chance would",
        "Look for predictors that are related to the outcome.",
    ),
    "behind_baseline": Kind(
        "warning",
        "no help",
        "No better than the baseline",
        "Do not use it to predict. Try other predictors.",
    ),
    "negative_cv_r2": Kind(
        "warning",
        "no help",
        "Held-out R² is below zero",
        "Do not use it to predict. Try fewer or better predictors.",
    ),
    "few_residual_df": Kind(
        "warning",
        "few rows",
        "Few rows for so many coefficients",
        "Use fewer terms, or collect more rows.",
    ),
    "aliased_terms": Kind(
        "warning",
        "repeated terms",
        "Terms that repeat others",
        "Remove them, or merge rare levels. They were left out, which does not change the fit.",
    ),
    "rows_dropped": Kind(
        "note",
        "rows dropped",
        "Rows were left out",
        "Check that those rows are like the others, or fill their gaps.",
    ),
    "different_response": Kind(
        "note",
        "other outcome",
        "Outcomes on different scales",
        "Compare these models by held-out error, never by R².",
    ),
    "influential_rows": Kind(
        "warning",
        "influential rows",
        "A few rows steer the fit",
        "Check those rows for errors, and see whether the result holds without them.",
    ),
    "nonlinearity": Kind(
        "warning",
        "missed curve",
        "A curve is being missed",
        "Try a logarithm, a square, a spline or an interaction.",
    ),
    "heteroskedasticity": Kind(
        "warning",
        "uneven errors",
        "Errors are larger for some rows than for others",
        'Use `cov_type="HC3"` for sound intervals, or try the outcome on another scale.',
    ),
    "autocorrelation": Kind(
        "warning",
        "linked errors",
        "Neighbouring rows have similar errors",
        "Say how the rows hang together.",
    ),
    "collinearity": Kind(
        "warning",
        "overlapping predictors",
        "Predictors that move together",
        "Predictions are unharmed, but single effects are uncertain. Drop what repeats the rest.",
    ),
    "few_clusters": Kind(
        "warning",
        "few clusters",
        "Few clusters",
        "Treat intervals as too narrow, and borderline p-values with doubt.",
    ),
    "undefined_std_errors": Kind(
        "warning",
        "missing intervals",
        "Some intervals cannot be calculated",
        'Merge levels that have a single row, or use `cov_type="HC1"`.',
    ),
    "unpredictable_rows": Kind(
        "note",
        "unique rows",
        "Rows unlike any other",
        "Merge rare levels if such rows matter.",
    ),
    "sign_flip": Kind(
        "note",
        "sign flip",
        "An effect changes direction between models",
        "Its direction depends on what else is held fixed. Do not read it as cause and effect.",
    ),
    "non_normal_residuals": Kind(
        "note",
        "odd errors",
        "Errors are lopsided or have long tails",
        "Treat prediction intervals with care, and look for outliers.",
    ),
    "no_intercept": Kind(
        "note",
        "no intercept",
        "No intercept",
        "Compare models by the R² about the mean, which is the one shown here.",
    ),
    "no_twin": Kind(
        "note",
        "no twin",
        "Not fitted again without an intercept",
        "Nothing needs doing.",
    ),
    "useless_terms": Kind(
        "note",
        "useless terms",
        "Terms that add nothing",
        "Drop those terms.",
    ),
}


@dataclass(frozen=True)
class Flag:
    model: str | None  # None where it concerns the data
    code: str
    severity: Severity
    message: str
    advice: str
    by_position: str = ""  # the message without index labels, if it names rows


def flag(
    model: str | None,
    code: str,
    message: str,
    severity: Severity | None = None,
    advice: str | None = None,
    by_position: str = "",
) -> Flag:
    kind = KINDS[code]
    return Flag(model, code, severity or kind.severity, message, advice or kind.advice, by_position)
