"""The results as data frames, with unrounded numbers."""

from operator import attrgetter

import numpy as np
import pandas as pd

from regreport.inference.estimates import Estimates
from regreport.judging.diagnostic_flags import Diagnostic, diagnose
from regreport.result.explaining.standardized import standardize
from regreport.result.record import Result

_FIGURES = {
    "response": "coded.candidate.response.label",
    "n": "n",
    "p": "p",
    "df_resid": "df_resid",
    "intercept": "solution.has_constant",
    "r2": "r2",
    "adj_r2": "adj_r2",
    "r2_uncentered": "r2_uncentered",
    "r2_within": "r2_within",
    "cv_r2": "held_out.r2",
    "rmse": "rmse",
    "cv_rmse": "held_out.rmse",
    "aic": "aic",
    "aicc": "aicc",
    "bic": "bic",
}


def leaderboard(result: Result) -> pd.DataFrame:
    formulas, standings = result.entries.formulas, result.ranking.standings
    read, blank = attrgetter(*_FIGURES.values()), [np.nan] * len(_FIGURES)
    figures = {fit.name: read(fit) for fit in result.fits}
    rows = [
        (formula, *figures.get(name, blank), standings.get(name, "failed"))
        for name, formula in formulas.items()
    ]
    return pd.DataFrame(
        rows, pd.Index(list(formulas), name="model"), ["formula", *_FIGURES, "standing"]
    )


def checks(result: Result) -> pd.DataFrame:
    names = pd.Index([fit.name for fit in result.fits], name="model")
    return pd.DataFrame([vars(fit.check) for fit in result.fits], index=names)


def flags(result: Result) -> pd.DataFrame:
    columns = ["model", "code", "severity", "message", "advice"]
    return pd.DataFrame(map(attrgetter(*columns), result.flags), columns=columns)


def coefficients(result: Result, *, standardized: bool = False) -> pd.DataFrame:
    each = [standardize(fit) if standardized else fit.coefficients for fit in result.fits]
    found = Estimates(
        np.concatenate([own.values for own in each]),
        np.concatenate([own.std_errors for own in each]),
        np.concatenate([np.full(len(own.values), own.df) for own in each]),
    )
    low, high = found.interval()
    table = pd.DataFrame(
        {
            "model": [fit.name for fit in result.fits for _ in fit.coded.names],
            "term": [name for fit in result.fits for name in fit.coded.names],
            "estimate": found.values,
            "std_error": found.std_errors,
            "statistic": found.statistics,
            "p_value": found.p_values,
            "conf_low": low,
            "conf_high": high,
        }
    )
    if standardized:
        columns = [fit.coded.spread(np.array(fit.coded.columns), 1) for fit in result.fits]
        table = table[np.concatenate(columns) > 0].reset_index(drop=True)
    return table


def nested_tests(result: Result) -> pd.DataFrame:
    rows = [
        (
            pair.smaller.name,
            pair.larger.name,
            pair.larger.r2 - pair.smaller.r2,
            pair.larger.adj_r2 - pair.smaller.adj_r2,
            pair.df,
            *pair.test(result.method.is_robust),
        )
        for pair in result.nested
    ]
    columns = ["smaller", "larger", "delta_r2", "delta_adj_r2", "df", "f", "p_value"]
    return pd.DataFrame(rows, columns=columns)


def diagnostics(result: Result) -> pd.DataFrame:
    rows = [row for fit in result.fits for row in diagnose(fit, result.limits)]
    return pd.DataFrame(rows, columns=list(Diagnostic._fields))


def dropped(result: Result) -> pd.DataFrame:
    rows = [(str(cause), count) for cause, count in result.design.summary.dropped.items()]
    return pd.DataFrame(rows, columns=["cause", "rows"]).astype({"rows": int})
