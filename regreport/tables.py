"""The results as data frames, with unrounded numbers."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regreport.arrays import Array
from regreport.fitting.fit import Fit
from regreport.judging.diagnostic_flags import Diagnostic, diagnose
from regreport.judging.judgement import Judgement

_FIGURES = {
    "response": "spec.candidate.response.label",
    "n": "n",
    "p": "p",
    "df_resid": "df_resid",
    "intercept": "solution.has_constant",
    "r2": "r2",
    "adj_r2": "adj_r2",
    "r2_uncentered": "r2_uncentered",
    "cv_r2": "held_out.r2",
    "rmse": "rmse",
    "cv_rmse": "held_out.rmse",
    "aic": "aic",
    "aicc": "aicc",
    "bic": "bic",
}


def leaderboard(judged: Judgement) -> pd.DataFrame:
    formulas, standings = judged.roster.formulas, judged.ranking.standings
    figures = map(attrgetter(*_FIGURES.values()), judged.fits)
    table = pd.DataFrame(figures, columns=list(_FIGURES), index=_names(judged))
    table = table.reindex(pd.Index(list(formulas), name="model"))
    table.insert(0, "formula", list(formulas.values()))
    return table.assign(standing=[standings.get(name, "failed") for name in formulas])


def checks(judged: Judgement) -> pd.DataFrame:
    return pd.DataFrame([vars(fit.check) for fit in judged.fits], index=_names(judged))


def flags(judged: Judgement) -> pd.DataFrame:
    columns = ["model", "code", "severity", "message", "advice"]
    return pd.DataFrame(map(attrgetter(*columns), judged.flags), columns=columns)


def coefficients(judged: Judgement, *, standardized: bool = False) -> pd.DataFrame:
    def joined(figure: Callable[[Fit], ArrayLike]) -> Array:
        return np.concatenate([figure(fit) for fit in judged.fits])

    unit = joined(lambda fit: fit.standard_units) if standardized else 1
    estimate = unit * joined(lambda fit: fit.inference.estimates)
    reach = unit * joined(lambda fit: fit.inference.std_errors * fit.inference.critical_value())
    table = pd.DataFrame(
        {
            "model": [fit.name for fit in judged.fits for _ in fit.spec.names],
            "term": [name for fit in judged.fits for name in fit.spec.names],
            "estimate": estimate,
            "std_error": unit * joined(lambda fit: fit.inference.std_errors),
            "statistic": joined(lambda fit: fit.inference.statistics),
            "p_value": joined(lambda fit: fit.inference.p_values),
            "conf_low": estimate - reach,
            "conf_high": estimate + reach,
        }
    )
    if standardized:
        table = table[joined(lambda fit: fit.spec.columns) > 0].reset_index(drop=True)
    return table


def nested_tests(judged: Judgement) -> pd.DataFrame:
    rows = [
        (
            pair.smaller.name,
            pair.larger.name,
            pair.larger.r2 - pair.smaller.r2,
            pair.larger.adj_r2 - pair.smaller.adj_r2,
            pair.df,
            *pair.test(judged.design.options.robust),
        )
        for pair in judged.nested
    ]
    columns = ["smaller", "larger", "delta_r2", "delta_adj_r2", "df", "f", "p_value"]
    return pd.DataFrame(rows, columns=columns)


def diagnostics(judged: Judgement) -> pd.DataFrame:
    rows = [row for fit in judged.fits for row in diagnose(fit, judged.limits)]
    return pd.DataFrame(rows, columns=list(Diagnostic._fields))


def dropped(judged: Judgement) -> pd.DataFrame:
    rows = [(str(cause), count) for cause, count in judged.design.census.dropped.items()]
    return pd.DataFrame(rows, columns=["cause", "rows"]).astype({"rows": int})


def _names(judged: Judgement) -> pd.Index:
    return pd.Index([fit.name for fit in judged.fits], name="model")
