"""Predictors that the rows of a period have in common, such as the weather or an interest rate."""

import numpy as np
import pandas as pd

from regreport.arrays import Array

_FEWEST_PERIODS = 12


def is_common(periods: Array, times: Array, values: Array, share: float) -> bool:
    """Whether that share of its variance lies between periods, which `periods` number from 0.

    It must be a series of its own: neither a dummy for some periods, nor time in other units.
    """
    known = (periods >= 0) & np.isfinite(values)
    periods, times, values = periods[known], times[known], values[known]
    sizes = np.bincount(periods)
    count = np.count_nonzero(sizes)
    if count < _FEWEST_PERIODS or len(values) - count < _FEWEST_PERIODS:
        return False
    within = np.square(values - (np.bincount(periods, values) / sizes.clip(1))[periods]).sum()
    return bool(
        within / (len(values) - count) < (1 - share) * values.var(ddof=1)
        and len(pd.unique(values)) >= _FEWEST_PERIODS / 2
        and abs(np.corrcoef(times, values)[0, 1]) < 0.9999
    )
