"""The report's words, defined once: for its headers and its glossary."""

from typing import NamedTuple


class Entry(NamedTuple):
    term: str
    meaning: str


GLOSSARY = {
    "cv_rmse": Entry(
        "Held-out error",
        "The root mean squared error of predictions for rows that were held out of the fit. "
        "Large misses count for more, so most misses are smaller than this.",
    ),
    "cv_r2": Entry(
        "Held-out R²",
        "The share of the outcome's variation that is predicted on held-out rows. 1 is perfect; "
        "below 0 is worse than knowing their average.",
    ),
    "r2": Entry(
        "R²",
        "The same share on the rows that the model was fitted to. It never falls when a "
        "predictor is added, however useless.",
    ),
    "adj_r2": Entry("Adjusted R²", "R² less a penalty for each predictor."),
    "p": Entry(
        "Predictors",
        "Coefficients other than the intercept. A category with five levels counts as four.",
    ),
    "standing": Entry(
        "Standing",
        "Tied means that chance could explain the gap to the best. Behind means that it "
        "trails the best or, if none is recommended, has no clear lead over the baseline. Ruled "
        "out means that a critical flag was raised.",
    ),
    "df_resid": Entry("Residual df", "Rows less coefficients."),
    "rmse": Entry("RMSE", "The root mean squared error on the rows that were fitted."),
    "r2_uncentered": Entry(
        "Uncentered R²",
        "R² against guessing zero. statsmodels prints this as R² when there is no intercept.",
    ),
    "r2_within": Entry(
        "Within R²", "The share that the predictors explain of what the fixed effects leave."
    ),
    "aic": Entry("AIC", "Fit with a penalty for size. Lower is better."),
    "aicc": Entry("AICc", "AIC, corrected for a small number of rows."),
    "bic": Entry("BIC", "Like AIC, with a heavier penalty."),
    "interval": Entry("95% interval", "The range of values that the data leave plausible."),
    "cliff": Entry(
        "Overfitting cliff",
        "A model that looks good on the rows it was fitted to, and much worse on unseen rows.",
    ),
}


def headers(*keys: str) -> list[str]:
    return [GLOSSARY[key].term for key in keys]
